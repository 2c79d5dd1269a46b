package cli

import (
	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/model"
)

type convertFlags struct {
	input inputFlags
	write writeFlags
}

func convertCommand(s *session) *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Rewrite a tensor or a model in another format",
		Long: `Rewrite a tensor or a model in the format that OUT's extension names. A further
.gz or .zst compresses it, and a model's OUT with no extension is a folder of CSV.`,
		Example: `  polyad convert example:fluorescence eem.mat
  polyad convert eem.mat eem.tns.gz
  polyad convert model.npz model.xlsx`,
		Args:              arguments(2, 2),
		ValidArgsFunction: completeData,
		RunE:              func(_ *cobra.Command, args []string) error { return f.run(s, args[0], args[1]) },
	}
	f.input.register(cmd)
	f.write.register(cmd)
	s.printFlags(cmd)
	return cmd
}

func (f *convertFlags) run(s *session, from, to string) error {
	s.inputs = append(s.inputs, from)
	if err := s.checkTensorOutput(to, anyTensor, f.write); err != nil && s.checkModelOutput(to, model.CP) != nil {
		return err
	}
	in, err := s.load(from, &f.input)
	switch {
	case err != nil:
		return err
	case in.Model == nil:
		err = s.saveTensor(to, in.Tensor, f.write.inherit(to, in.IndexBase))
	case f.write != writeFlags{}:
		err = usagef("%s holds a model, and the output flags are for tensors", from)
	default:
		err = s.saveModel(to, in.Model)
	}
	if err != nil {
		return err
	}
	return s.print(object{"format": in.Format, "output": to}, nil)
}
