package main

var stars, clicks = made("stars.tns"), made("clicks.tns")

// The release's default method needs about these many sweeps to reach the peers' answers: the
// error after ten sweeps of ALS, and the objective after thirty multiplicative ones.
const clickSweeps, countSweeps = 6, 12

var (
	clickFlags   = []string{"cp", "--zero-weight", "0.1"}
	poissonFlags = []string{"cp", "--loss", "poisson"}
	starSweeps   = sweeps("cp", "--absent", "missing", "--method", "als")

	implicitALS = driven("implicit", implicitProgram)
	cmfrec      = driven("cmfrec", cmfrecProgram)

	carriedImplicit = carried("implicit", stoppedAfter(clickSweeps, clickFlags),
		map[string]float64{"clicks, rank 32": 2, "clicks, rank 128": 0.36})
	carriedCmfrec = carried("cmfrec", starSweeps,
		map[string]float64{"stars, rank 10": 3.8, "stars, rank 64": 0.51})
	carriedAPR = carried("ALTO's CP-APR", stoppedAfter(countSweeps, poissonFlags).byObjective(),
		map[string]float64{"counts, rank 10": 2.8})

	poissonDefaults  = byDefault(poissonFlags...).byObjective()
	completeDefaults = whole("complete", "--threads", str(threads))
)

// toTheEnd does not compare the answers.
var toTheEnd = measure{name: "whole fit", figure: medianSeconds, overSeeds: true}

// listedTargets are the rows for clicks, ratings and counts.
var listedTargets = []target{
	{
		name: "Clicks", measure: toAnswer, must: 3, aim: 5, problems: []problem{{clicks, "32", 4}},
		peers: implicitALS, standIn: carriedImplicit, ours: toError(clickFlags...),
	},
	{
		name: "Clicks", measure: toAnswer, must: 2, aim: 5, problems: []problem{{clicks, "128", 50}},
		peers: implicitALS, standIn: carriedImplicit, ours: toError(clickFlags...),
	},
	{
		name: "Ratings", measure: perSweep, must: 4, aim: 6, problems: []problem{{stars, "10", 1}},
		peers: cmfrec, standIn: carriedCmfrec, ours: starSweeps,
	},
	{
		name: "Ratings", measure: perSweep, must: 2, aim: 3, problems: []problem{{stars, "64", 15}},
		peers: cmfrec, standIn: carriedCmfrec, ours: starSweeps,
	},
	{
		name: "Poisson CP", measure: toAnswer, must: 4, aim: 8, problems: []problem{{counts, "10", 0.5}},
		peers: driven("ALTO's CP-APR", altoAPRProgram), standIn: carriedAPR, ours: toObjective(poissonFlags...),
	},
	{
		name: "Poisson CP, defaults", measure: toTheEnd, must: 3, aim: 5, problems: []problem{{flights, "16", 30}},
		peers: theRelease(poissonDefaults), ours: poissonDefaults,
	},
	{
		name: "complete, defaults", measure: toTheEnd, must: 4, aim: 8, problems: []problem{{ratings, "", 150}},
		peers: theRelease(completeDefaults), ours: completeDefaults,
	},
}

func stoppedAfter(count int, args []string) invocation {
	v := untilItStops(args...)
	v.args = append(v.args, "--max-iter", str(count))
	return v
}

// byDefault times the setup and the sweeps of as many starts as polyad chooses.
func byDefault(args ...string) invocation {
	return fit(func(r report, _ float64) float64 { return r.Seconds.Setup + r.Seconds.Solve }, args)
}

// theRelease is the peer of a row that measures the gain since then.
func theRelease(v invocation) contenders {
	v.program = releasedProgram
	return func(p problem) []job {
		j := v.job(p, record{})
		j.tool, j.ours = "polyad "+release, false
		return []job{j}
	}
}
