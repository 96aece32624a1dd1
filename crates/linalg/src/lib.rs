//! The dense linear algebra that featsmith needs.
//!
//! faer's generic routines take minutes to compile, so they are instantiated here, once.
//! Every routine runs on the calling thread: callers split work into fixed pieces, which keeps
//! results independent of the number of threads.

use faer::linalg::matmul::{self, triangular::BlockStructure};
use faer::linalg::triangular_solve;
pub use faer::reborrow::{Reborrow, ReborrowMut};
pub use faer::{Accum, Mat, MatMut, MatRef};
use faer::{Par, Side};

/// A float type that matrices can be multiplied in.
pub trait Real: Copy + Default + Send + Sync + Into<f64> + 'static {
    /// The largest finite value.
    const LARGEST: f64;
    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
    #[doc(hidden)]
    fn product(out: MatMut<Self>, accum: Accum, a: MatRef<Self>, b: MatRef<Self>, scale: Self);
    #[doc(hidden)]
    fn lower_product(out: MatMut<Self>, accum: Accum, a: MatRef<Self>, b: MatRef<Self>);
}

macro_rules! real {
    ($t:ty) => {
        impl Real for $t {
            const LARGEST: f64 = <$t>::MAX as f64;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $t
            }

            #[inline(never)]
            fn product(out: MatMut<$t>, accum: Accum, a: MatRef<$t>, b: MatRef<$t>, scale: $t) {
                matmul::matmul(out, accum, a, b, scale, Par::Seq);
            }

            #[inline(never)]
            fn lower_product(out: MatMut<$t>, accum: Accum, a: MatRef<$t>, b: MatRef<$t>) {
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                matmul::triangular::matmul(out, lower, accum, a, full, b, full, 1.0, Par::Seq);
            }
        }
    };
}
real!(f32);
real!(f64);

/// A slice as a matrix of one column.
#[inline]
pub fn column<T>(values: &[T]) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// As [`column`], to write to.
#[inline]
pub fn column_mut<T>(values: &mut [T]) -> MatMut<'_, T> {
    MatMut::from_column_major_slice_mut(values, values.len(), 1)
}

/// Column `j` of a matrix that is known to be column-major.
#[inline(always)]
pub fn column_cells<T>(matrix: MatMut<'_, T>, j: usize) -> &mut [T] {
    matrix.col_mut(j).try_as_col_major_mut().expect("the matrix is column-major").as_slice_mut()
}

/// Writes or adds `scale · a · b` to `out`.
pub fn multiply_into<T: Real>(
    out: MatMut<T>,
    accum: Accum,
    a: MatRef<T>,
    b: MatRef<T>,
    scale: f64,
) {
    T::product(out, accum, a, b, T::from_f64(scale));
}

/// Writes or adds the lower triangle of `a · b` to `out`, at half the cost of the full product.
pub fn multiply_lower_into<T: Real>(out: MatMut<T>, accum: Accum, a: MatRef<T>, b: MatRef<T>) {
    T::lower_product(out, accum, a, b);
}

/// `a · b`.
pub fn multiply<T: Real>(a: MatRef<T>, b: MatRef<T>) -> Mat<T> {
    let mut out = Mat::from_fn(a.nrows(), b.ncols(), |_, _| T::default());
    multiply_into(out.as_mut(), Accum::Replace, a, b, 1.0);
    out
}

/// The cells of `a · b`, column after column.
pub fn product_cells(a: MatRef<f64>, b: MatRef<f64>) -> Vec<f64> {
    let mut cells = vec![0.0; a.nrows() * b.ncols()];
    let out = MatMut::from_column_major_slice_mut(&mut cells, a.nrows(), b.ncols());
    multiply_into(out, Accum::Replace, a, b, 1.0);
    cells
}

/// `aᵀ · a`, with both triangles filled.
pub fn gram<T: Real>(a: MatRef<T>) -> Mat<T> {
    let mut out = Mat::from_fn(a.ncols(), a.ncols(), |_, _| T::default());
    multiply_lower_into(out.as_mut(), Accum::Replace, a.transpose(), a);
    for j in 0..a.ncols() {
        for i in 0..j {
            out[(i, j)] = out[(j, i)];
        }
    }
    out
}

/// The lower factor `L` of `a = L · Lᵀ`, or `None` if `a` is not positive definite.
/// Only the lower triangle of `a` is read.
#[inline(never)]
pub fn cholesky(a: MatRef<f64>) -> Option<Mat<f64>> {
    a.llt(Side::Lower).ok().map(|factor| factor.L().to_owned())
}

/// Replaces `b` with `lower⁻¹ · b`.
#[inline(never)]
pub fn solve_lower(lower: MatRef<f64>, b: MatMut<f64>) {
    triangular_solve::solve_lower_triangular_in_place(lower, b, Par::Seq);
}

/// Replaces `b` with `upper⁻¹ · b`.
#[inline(never)]
pub fn solve_upper(upper: MatRef<f64>, b: MatMut<f64>) {
    triangular_solve::solve_upper_triangular_in_place(upper, b, Par::Seq);
}

/// Replaces `b` with `(lower · lowerᵀ)⁻¹ · b`.
pub fn solve_cholesky(lower: MatRef<f64>, mut b: MatMut<f64>) {
    solve_lower(lower, b.rb_mut());
    solve_upper(lower.transpose(), b);
}

/// The ascending eigenvalues and the eigenvectors of a symmetric matrix, of which only the lower
/// triangle is read, or `None` if the iteration does not converge.
#[inline(never)]
pub fn eigen(a: MatRef<f64>) -> Option<(Vec<f64>, Mat<f64>)> {
    let parts = a.self_adjoint_eigen(Side::Lower).ok()?;
    let values = parts.S().column_vector().iter().copied().collect();
    Some((values, parts.U().to_owned()))
}

/// The thin decomposition `a = u · diag(values) · vᵀ`.
pub struct Svd {
    /// Left singular vectors.
    pub u: Mat<f64>,
    /// Singular values, descending.
    pub values: Vec<f64>,
    /// Right singular vectors.
    pub v: Mat<f64>,
}

/// The thin singular value decomposition, or `None` if the iteration does not converge.
#[inline(never)]
pub fn svd(a: MatRef<f64>) -> Option<Svd> {
    let parts = a.thin_svd().ok()?;
    Some(Svd {
        u: parts.U().to_owned(),
        values: parts.S().column_vector().iter().copied().collect(),
        v: parts.V().to_owned(),
    })
}

/// The thin factors `(q, r)` of `a = q · r`.
#[inline(never)]
pub fn qr(a: MatRef<f64>) -> (Mat<f64>, Mat<f64>) {
    let parts = a.qr();
    (parts.compute_thin_Q(), parts.thin_R().to_owned())
}

/// The thin factor `r` of `a = q · r`.
#[inline(never)]
pub fn qr_triangle(a: MatRef<f64>) -> Mat<f64> {
    a.qr().thin_R().to_owned()
}
