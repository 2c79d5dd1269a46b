// Package kg learns embeddings of a knowledge graph, and predicts its missing
// links.
//
// A graph is a sparse head × relation × tail tensor, as tensorio.LoadTriples
// reads it, whose listed cells are the known facts. Entities and relations are
// matched between tensors by their labels. A fourth mode, whose labels are dates or
// numbers, gives each fact a time.
//
// The method is that of Lacroix, Usunier and Obozinski, "Canonical tensor
// decomposition for knowledge base completion" (ICML 2018). Every relation gets
// a reciprocal, so that only tails need be predicted, and Adagrad minimises the
// cross-entropy over all entities plus the N3 penalty. With times, the model is
// TNTComplEx, from their "Tensor decompositions for temporal knowledge base
// completion" (ICLR 2020).
//
// With P relations, a fitted model has 2P rows in its second factor: row P+p is
// the reciprocal of relation p. The last row of a time factor is the mean of the
// others, and serves facts and queries that have no time.
package kg
