package polyad

import (
	"context"
	"reflect"
)

// A Request is a pointer to one of this package's commands, such as [CP].
type Request interface {
	// declare lists the request's fields as options.
	declare(*optionSet)
	// run does the work, on a copy of the caller's request.
	run(context.Context, *session) error
}

// A Command describes one kind of request.
type Command struct {
	Name string
	// Purpose says in one line what the command does, and Description says more.
	Purpose, Description string
	// New returns a request in which no option is given.
	New func() Request
}

// Commands lists the commands, in the order in which a manual shows them.
func Commands() []Command {
	return []Command{
		cpCommand,
		tuckerCommand,
		nmfCommand,
		parafac2Command,
		rankCommand,
		completeCommand,
		forecastCommand,
		anomaliesCommand,
		predictCommand,
		projectCommand,
		recommendCommand,
		compareCommand,
		clusterCommand,
		reportCommand,
		eemCommand,
		eegCommand,
		kgCommand,
		travelCommand,
		infoCommand,
		convertCommand,
		generateCommand,
	}
}

// commandOf returns the zero Command for a type that only embeds a request.
func commandOf(request Request) Command {
	for _, command := range Commands() {
		if reflect.TypeOf(command.New()) == reflect.TypeOf(request) {
			return command
		}
	}
	return Command{}
}

// copyOf returns a request whose fields a run may set.
func copyOf(request Request) (Request, error) {
	command := commandOf(request)
	if command.New == nil || reflect.ValueOf(request).IsNil() {
		return nil, usagef("there is no request")
	}
	copied := command.New()
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(request).Elem())
	return copied, nil
}
