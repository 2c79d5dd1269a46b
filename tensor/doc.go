// Package tensor holds multi-way arrays and the products of multilinear
// algebra.
//
// # Three kinds
//
// A tensor says what its unlisted cells mean. [Dense] lists every cell, and
// NaN is missing. [Sparse] lists the cells that are not zero. [Observed] lists
// the cells that are known, and the rest are missing.
//
// # Index order
//
// Modes and indices count from 0, and the last index runs fastest: in storage,
// among the columns of an unfolding, and among the rows of a Khatri-Rao or
// Kronecker product. That is the order of NumPy and TensorLy, so the middle
// unfolding of the CP model [[A, B, C]] is B(A⊙C)ᵀ. Error messages count from
// 1, since people read them.
//
// # Storage
//
// A dense tensor may also lie in memory as float32s, or with its first index
// fastest: see [NewDenseOver]. That changes no index and no result's order. Or it may
// lie over a [Stream], and so be larger than memory.
//
// # Operations
//
// An operation on one tensor returns one of the same kind, with the axes of the
// modes that remain, so sparse data is never made dense. Sums over all cells
// leave out the missing ones. Products that sum along a mode refuse them.
//
// # Ownership
//
// NewDense, NewSparse and NewObserved may keep the slices that they are given, but
// neither they nor any fit writes to them, so the memory may be read-only. An
// accessor returns the tensor's own slices, which the caller must not change unless
// it says so. Operations leave their operands unchanged and are safe from several
// goroutines.
package tensor
