package main

import "slices"

// The inputs of the rows. Each cost is about how many seconds one run of that
// row's peer takes, and serves only to foretell the duration.
var (
	cube, four, skinny = made("cube.npy"), made("four.npy"), made("skinny.npy")
	swamp, holes       = made("swamp.npy"), made("holes.npy")
	matrix, shifted    = made("matrix.npy"), made("shifted.npy")
	text, trips, long  = made("text.tns"), made("trips.tns"), made("long.tns")
	counts, ratings    = made("counts.tns"), made("ratings.tns")
	cube32, four32     = cube.inFloat32(), four.inFloat32()
	ratingsTable       = ratings.as("ratings.csv", longTable)

	amino   = public("amino", "amino/amino.npy")
	dorrit  = public("dorrit", "dorrit/dorrit_trimmed.npy")
	faces   = public("orl-faces", "orl-faces/orl.npy").as("faces.npy", reshaped(400, 112*92))
	news    = public("bbc-news", "bbc-news/bbc.mtx")
	flights = public("flights", "us-flights-2001/flights.tns.gz").as("flights.tns", gunzip)
	enron   = public("enron-email", "enron-email/emails.tns.gz").as("enron.tns", gunzip)
	fb15k   = public("fb15k-237", "fb15k-237/train.txt.gz").as("fb15k.txt", gunzip)

	densePlanted = []problem{{cube, "16", 2}, {four, "10", 1.5}, {skinny, "6", 1}}
	denseAll     = slices.Insert(slices.Clone(densePlanted), 1, problem{cube, "32", 2.5})
	sparse16     = []problem{{text, "16", 6}, {trips, "16", 1.5}, {long, "16", 15}, {flights, "16", 1}}
	sparseAll    = slices.Insert(slices.Clone(sparse16), 1, problem{text, "32", 7})
	otherShapes  = []problem{
		{four.inShape(6000, 4000), "7", 1}, {four.inShape(2, 4000, 3000), "7", 1}, {four.inShape(1e6, 6, 4), "7", 3},
		{four.inShape(30, 30, 30, 30, 30), "7", 1}, {four.inShape(17, 17, 17, 17, 17, 17), "7", 1},
	}
	distributed = []problem{{cube, "32", 1.5}, {text, "32", 6}}
)

// otherRanks returns an input's problems at ranks that no other row has, given
// its cost at rank 16.
func otherRanks(in input, cost float64) (problems []problem) {
	for _, rank := range surveyedRanks {
		problems = append(problems, problem{in, str(rank), cost * max(1, float64(rank)/32)})
	}
	return problems
}

var surveyedRanks = []int{1, 3, 7, 17, 50, 200}

// poissonSeconds is how long each algorithm of cp_apr may take. Left to its own
// stopping rule, it can take an hour.
const poissonSeconds = 20

var (
	alsSweeps      = sweeps("cp", "--method", "als")
	singleSweeps   = sweeps("cp", "--method", "als", "--precision", "32")
	singleProducts = python("two float32 products in NumPy", "numpy", "")
)

// targets is the whole benchmark, in the order of the table.
var targets = slices.Concat(fitTargets, listedTargets, listTargets)

var fitTargets = []target{
	{
		name:     "Dense CP",
		measure:  perSweep,
		must:     2,
		aim:      3,
		problems: denseAll,
		peers:    planc(plancALS),
		standIn:  python("two products in NumPy", "numpy", ""),
		ours:     sweeps("cp", "--method", "als"),
	},
	{
		name: "Dense CP", measure: shareOfLimit, aim: 0.8, problems: denseAll,
		peers: machineLimit, ours: sweeps("cp", "--method", "als"),
	},
	{
		name: "Dense CP", measure: toAnswer, must: 10, aim: 30,
		problems: []problem{{cube, "16", 33}, {four, "10", 28}, {skinny, "6", 14}, {swamp, "8", 0.5}},
		peers:    tensorly("cp"), ours: toError("cp"),
	},
	{
		name: "Dense CP", measure: toAnswer, must: 10, aim: 30,
		problems: []problem{{cube, "16", 12}, {four, "10", 6.5}, {skinny, "6", 2.5}, {swamp, "8", 0.2}},
		peers:    pyttb("cp"), ours: toError("cp"),
	},
	{
		name: "Dense CP", measure: peakMemory, must: 1.2, aim: 1.05, problems: densePlanted[:1],
		peers: tensorSize, ours: sweeps("cp", "--method", "als"),
	},
	{
		name: "Dense CP, Go kernels", measure: perSweep, must: 1.5, aim: 2.5, problems: densePlanted,
		peers: gonumProduct, ours: sweeps("cp", "--method", "als").onKernels("go"),
	},
	{
		name: "Dense CP, float32 data", measure: perSweep, must: 2.5, aim: 3.5,
		problems: []problem{{cube32, "16", 1}, {cube32, "32", 1}, {four32, "10", 0.5}},
		peers:    singleProducts, ours: singleSweeps,
	},
	{
		name: "Dense CP, float32 data", measure: perSweep, must: 1.1, aim: 1.5,
		problems: []problem{{four32, "50", 1}, {four32, "200", 2}},
		peers:    singleProducts, ours: singleSweeps,
	},
	{
		name: "Dense CP, float32 data", measure: peakMemory, must: 1.2, aim: 1.05,
		problems: []problem{{cube32, "16", 1}},
		peers:    tensorSize, ours: singleSweeps,
	},
	{
		name: "Dense CP, float32 passes", measure: perSweep, must: 2, aim: 3,
		problems: []problem{{four, "17", 1.5}, {four, "50", 2.5}, {four, "200", 6}},
		peers:    planc(plancALS), ours: singleSweeps,
		standIn: carried("PLANC", sweeps("cp", "--method", "als"),
			map[string]float64{"four, rank 17": 1.95, "four, rank 50": 1.47, "four, rank 200": 1.16}),
	},
	{
		name: "Sparse CP, float32 passes", measure: perSweep, must: 2, aim: 3,
		problems: []problem{{text, "16", 6}, {trips, "32", 1.5}},
		peers:    driven("ALTO", altoProgram), ours: singleSweeps,
		standIn: carried("ALTO", sweeps("cp", "--method", "als"),
			map[string]float64{"text, rank 16": 1.42, "trips, rank 32": 1.49}),
	},
	{
		name: "Sparse CP", measure: perSweep, must: 2, aim: 3, problems: sparseAll,
		peers: splattCP, ours: sweeps("cp", "--method", "als"),
	},
	{
		name: "Sparse CP", measure: peakMemory, must: 1.25, aim: 0.6, problems: sparse16,
		peers: splattCP, ours: sweeps("cp", "--method", "als"),
	},
	{
		name:     "Dense CP, survey",
		measure:  perSweep,
		aim:      2,
		problems: slices.Concat(otherRanks(four, 1.5), otherShapes),
		peers:    planc(plancALS),
		ours:     sweeps("cp", "--method", "als"),
	},
	{
		name: "Sparse CP, survey", measure: perSweep, aim: 2, problems: otherRanks(trips, 1.5),
		peers: splattCP, ours: sweeps("cp", "--method", "als"),
	},
	{
		name: "Reading", measure: fileToModel, must: 2, aim: 4, problems: sparse16,
		peers: splattCP, ours: sweeps("cp", "--method", "als"),
	},
	{
		name: "Reading", measure: tableToTensor, must: 1, aim: 2, problems: []problem{{ratingsTable, "", 2}},
		peers: either(pandas("c"), pandas("pyarrow")),
		ours:  whole("info", "--modes", "user,item,context", "--value", "rating", "--absent", "missing"),
	},
	{
		name: "Nonnegative CP", measure: perSweep, must: 2, aim: 3, problems: densePlanted,
		peers: planc(plancHALS), ours: sweeps("cp", "--nonneg", "--method", "hals"),
	},
	{
		name: "Nonnegative CP", measure: toAnswer, must: 10, aim: 30,
		problems: []problem{{cube, "16", 35}, {four, "10", 30}, {skinny, "6", 15}, {amino, "3", 0.4}},
		peers:    tensorly("hals"), ours: toError("cp", "--nonneg"),
	},
	{
		name: "NMF", measure: toAnswer, must: 4, aim: 10,
		problems: []problem{{matrix, "32", 8}, {faces, "25", 3}, {news, "5", 0.5}},
		peers:    python("scikit-learn", "sklearn", "gaussian"), ours: toError("nmf"),
	},
	{
		name: "NMF", measure: toAnswer, must: 3, aim: 5, problems: []problem{{matrix, "32", 2}},
		peers: driven("RcppML", rcppmlProgram), ours: toError("nmf"),
		standIn: carried("RcppML", untilItStops("nmf", "--tol", "0", "--max-iter", "30"),
			map[string]float64{"matrix, rank 32": 1.8}),
	},
	{
		name: "NMF, KL loss", measure: toAnswer, must: 4, aim: 10,
		problems: []problem{{matrix, "32", 45}, {faces, "25", 9}, {news, "5", 5}},
		peers:    python("scikit-learn", "sklearn", "kl"), ours: toObjective("nmf", "--loss", "kl"),
	},
	{
		name: "Poisson CP", measure: toAnswer, must: 20, aim: 100,
		problems: []problem{{counts, "10", 85}, {enron, "10", 55}},
		peers:    pyttb("poisson", str(poissonSeconds)), ours: toObjective("cp", "--loss", "poisson"),
	},
	{
		name: "Missing values", measure: toAnswer, must: 10, aim: 30,
		problems: []problem{{holes, "8", 5}, {dorrit, "4", 0.1}},
		peers:    tensorly("cp"), ours: toError("cp"),
	},
	{
		name: "Missing values", measure: perSweep, must: 2, aim: 3, problems: []problem{{ratings, "10", 8}},
		peers: splattCompletion, ours: sweeps("cp", "--absent", "missing", "--method", "als"),
	},
	{
		name: "Tucker", measure: toAnswer, must: 5, aim: 15,
		problems: []problem{{cube, "16,16,16", 2.5}, {four, "10,10,10,10", 1.5}},
		peers:    either(tensorly("tucker"), pyttb("tucker")), ours: toError("tucker"),
	},
	{
		name: "Tucker", measure: perSweep, must: 2, aim: 3,
		problems: []problem{{trips, "10,10,10,10", 9}, {counts, "10,10,10", 0.6}},
		peers:    splattTucker, ours: sweeps("tucker", "--method", "hooi"),
	},
	{
		name: "Tucker, error 0.11", measure: toTheEnd, must: 2, aim: 4, problems: []problem{{cube, "", 1}},
		peers: driven("TuckerMPI, float32", tuckerMPIProgram), ours: tuckerWithin("0.11", threads),
		standIn: carried("TuckerMPI, float32", tuckerWithin("0.11", threads), map[string]float64{"cube": 0.52}),
	},
	{
		name: "Tucker, error 0.1", measure: modelSize, must: 1.5, aim: 1.1, problems: []problem{{cube, "16", 1}},
		peers: plantedTucker, ours: tuckerWithin("0.1", threads),
	},
	{
		name: "PARAFAC2", measure: toAnswer, must: 10, aim: 30, problems: []problem{{shifted, "6", 6}},
		peers: tensorly("parafac2"), ours: toError("parafac2"),
	},
	{
		name: "Rank sweep", measure: allStarts, must: 20, aim: 50,
		problems: []problem{{amino, "1-8", 1}, {skinny, "1-8", 70}},
		peers:    tensorly("ranks"), ours: rankSweep,
	},
	{
		name: "Knowledge graphs", measure: perEpoch, must: 2, aim: 3,
		problems: []problem{{fb15k, "25", 40}, {fb15k, "200", 160}},
		peers:    either(pytorch(100), pytorch(1000)), ours: epoch,
	},
	{
		name: "MPI, 2 processes", measure: perSweep, must: 1.7, aim: 1.9, problems: distributed,
		peers: oneProcess(alsSweeps), ours: alsSweeps.onProcesses(2),
	},
	{
		name: "MPI, 4 processes", measure: peakMemory, must: 0.4, aim: 0.3, problems: distributed,
		peers: oneProcess(alsSweeps), ours: alsSweeps.onProcesses(4),
	},
	{
		name: "MPI, Tucker", measure: toTheEnd, must: 1.7, aim: 1.9, problems: []problem{{cube, "16,16,16", 1}},
		peers: oneProcess(byDefault("tucker")), ours: byDefault("tucker").onProcesses(2),
	},
	{
		name: "MPI, Tucker, error 0.11", measure: toTheEnd, must: 1.7, aim: 1.9, problems: []problem{{cube, "", 1}},
		peers: oneProcess(tuckerWithin("0.11", 1)), ours: tuckerWithin("0.11", 1).onProcesses(2),
	},
}
