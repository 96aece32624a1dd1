//! Procrustes cross-validation, and augmentation by it.
