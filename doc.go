// Package polyad does everything that the polyad command does, in one call.
//
// A [Request] says what to do: [CP], [Tucker], [Predict] and so on, one type for each
// command. [Run] reads the data, hides test cells, chooses the rank, fits, saves
// checkpoints and outputs, and returns a [Result] with the model, a summary and warnings.
// The command and the Python package are clients of that call, so all three agree.
//
// # Options
//
// Each field of a request is the option of the same name in the manual's page of
// commands: MaxIter is max-iter. [Options] lists them with their help. A field that is
// zero or nil takes its default. Where zero could also be meant, the field is a pointer,
// so that Tol: new(0.0) is a tolerance of zero.
//
// Messages name options in backquotes, as in `max-iter`, unless [Host.Spell] says
// otherwise.
//
// # Data
//
// A [Source] is a file, or a tensor or model in memory, which Run borrows and does not
// change. Run prints nothing, writes only the outputs that the request names, and may
// be called from several goroutines at once.
//
// The packages beside this one, such as cp and tensorio, hold the single steps.
package polyad
