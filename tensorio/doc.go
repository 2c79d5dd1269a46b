// Package tensorio reads and writes tensors and models.
//
// A file's first bytes and its extension settle its format. Any file may be
// compressed with gzip or zstd, and the path "-" is standard input. An option
// that does not apply to a file is an error, and errors call options by the
// names of the command's flags.
//
// A write either replaces the file whole or leaves it as it was, and the same
// content gives the same bytes.
package tensorio
