package cli

// A usage is what only a command line needs to know of a command.
type usage struct {
	// arguments follows the command's name in its usage line.
	arguments string
	aliases   []string
	examples  []string
	// needsOneOf lists outputs, without which the result would be made for nobody.
	needsOneOf []string
	// printsTable says that the table "output" goes to standard output unless it is saved.
	printsTable bool
}

var usages = map[string]usage{
	"cp": {
		arguments: "DATA --rank R",
		examples: []string{
			"polyad cp example:fluorescence --rank 3 -o model.npz",
			"polyad cp example:fluorescence --rank 3 --nonneg --constraint emission=unimodal",
			"polyad cp example:fluorescence --rank 3 --center sample --init svd --json",
			"polyad cp example:fluorescence --replay model.npz --seed 2 -o second.npz",
		},
		aliases: []string{"parafac"},
	},
	"tucker": {
		arguments: "DATA --rank R1,R2,… | --error E",
		examples: []string{
			"polyad tucker example:fluorescence --rank 3,4,3 -o model.npz",
			"polyad tucker example:fluorescence --error 0.05",
			"polyad tucker example:fluorescence --rank 3 --nonneg --json",
		},
	},
	"parafac2": {
		arguments: "DATA --rank R",
		examples: []string{
			"polyad parafac2 example:chromatography --rank 3 --report peaks.html",
			"polyad parafac2 example:chromatography --rank 3 --nonneg -o peaks.npz",
		},
	},
	"nmf": {
		arguments: "DATA --rank R",
		examples: []string{
			"polyad nmf example:grades --rank 6 -o grades.npz",
			"polyad nmf example:grades --rank 6 --loss kl --init nndsvd --save-w w.csv --save-h h.csv",
			"polyad nmf example:grades --rank auto --adaptive",
			"polyad nmf example:grades --rank 6 --consensus student --starts 10",
		},
	},
	"rank": {
		arguments: "DATA [--ranks 1-6]",
		examples: []string{
			"polyad rank example:fluorescence --ranks 1-5",
			"polyad rank example:fluorescence --ranks 2,3,4 --nonneg --report rank.html",
		},
	},
	"complete": {
		arguments: "DATA",
		examples: []string{
			"polyad complete example:ratings -o tastes.npz",
			"polyad complete example:ratings --method als --rank 3 --filled filled.npy",
		},
	},
	"predict": {
		arguments: "MODEL [CELLS] -o FILE",
		examples: []string{
			"polyad predict model.npz -o fitted.npy",
			"polyad predict model.npz --select 1=2:4 -o some.npy",
			"polyad convert example:fluorescence cells.csv",
			"polyad predict model.npz cells.csv -o fitted.csv",
		},
		needsOneOf: []string{"output"},
	},
	"forecast": {
		arguments: "DATA --time MODE --ahead N",
		examples: []string{
			"polyad forecast example:contacts --time 3 --ahead 2 --rank 4 --same-labels 1,2 -o next.npz",
		},
	},
	"anomalies": {
		arguments: "DATA [--model MODEL]",
		examples: []string{
			"polyad anomalies example:contacts -o anomalies.csv",
			"polyad anomalies example:fluorescence --model model.npz --report anomalies.html",
		},
	},
	"project": {
		arguments: "MODEL|LIBRARY DATA [--mode M]",
		examples: []string{
			"polyad project model.npz example:fluorescence --mode sample -o scores.csv",
		},
	},
	"recommend": {
		arguments: "MODEL --for MODE=LABEL --mode M",
		examples: []string{
			"polyad complete example:ratings --rank 3 -o tastes.npz",
			"polyad recommend tastes.npz --for user=U042 --mode item --top 5 --explain",
			"polyad recommend tastes.npz --for user=U042,context=family --mode item",
			"polyad recommend tastes.npz --rated I07=5,I12=1.5 --mode item",
			"polyad recommend tastes.npz --all --except I07,I12 -o lists.csv",
			"polyad recommend tastes.npz --like item=I07",
		},
	},
	"compare": {
		arguments: "MODEL MODEL|LIBRARY",
		examples: []string{
			"polyad compare model.npz second.npz",
			"polyad compare model.npz second.npz --skip sample --json",
		},
	},
	"cluster": {
		arguments: "MODEL… --mode MODE",
		examples: []string{
			"polyad cluster model.npz --mode sample --groups 2",
			"polyad cluster model.npz --mode sample --linkage average -o groups.csv --tree tree.csv",
		},
		printsTable: true,
	},
	"report": {
		arguments: "MODEL [DATA] -o FILE.html",
		examples: []string{
			"polyad report model.npz -o model.html",
			"polyad report model.npz example:fluorescence --figures figures --figure-format pdf",
		},
		needsOneOf: []string{"output", "figures", "group", "leaders"},
	},
	"eem": {
		arguments: "FOLDER",
		examples: []string{
			"polyad eem study --write-example",
			"polyad eem study/samples --absorbance study/absorbance --rank 3 --report study.html",
			"polyad eem study/samples --rayleigh 20:5,10 --ex-range 250:400 --no-fit --corrected corrected.npz",
		},
	},
	"eeg": {
		arguments: "FILE...",
		examples: []string{
			"polyad eeg example:eeg --rank 2 --group type --report waves.html",
			"polyad eeg example:eeg --freqs 6:40 --rank 2 --baseline -500:-100 --json",
		},
	},
	"kg": {
		arguments: "TRAIN|MODEL",
		examples: []string{
			"polyad kg example:company --rank 16 --n3 0.05 -o company.npz",
			"polyad kg company.npz --head person007 --relation works_with --new",
			"polyad kg company.npz --relation member_of --tail team03",
			"polyad kg company.npz --head person007 --tail team03",
		},
	},
	"travel": {
		arguments: "TRIPS|MODEL",
		examples: []string{
			"polyad travel example:city --test example:city -o city.npz",
			"polyad travel city.npz --path j1-j2,j2-j3,j3-j10 --driver driver7 --depart 08:30",
			"polyad travel city.npz --recent example:city -o today.npz",
		},
	},
	"info": {
		arguments: "FILE",
		examples: []string{
			"polyad info example:fluorescence",
			"polyad info model.npz --json",
		},
	},
	"convert": {
		arguments: "IN OUT",
		examples: []string{
			"polyad convert example:fluorescence eem.mat",
			"polyad convert eem.mat eem.tns.gz",
			"polyad convert model.npz model.xlsx",
		},
	},
	"generate": {
		arguments: "-o FILE",
		examples: []string{
			"polyad generate --shape 30,20,10 --rank 4 --collinearity 0.5 -o data.npy --truth truth.npz",
			"polyad generate --shape 200,100,50 --rank 3 --events 10000 -o counts.tns",
			"polyad generate --shape 1000,1000,1000 --entries 5000 -o random.tns",
			"polyad generate --from truth.npz --perturb 0.1 -o start.npz",
		},
		needsOneOf: []string{"output"},
	},
}
