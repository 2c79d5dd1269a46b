package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A dataSet is public data, with the flags that read it and the ranks at which to fit it.
type dataSet struct {
	name, file, flags string
	ranks             []int
	// form is the extension of the copy that every program reads: .npy if the data is
	// dense or has holes, and .tns if its unlisted cells are zero.
	form string
}

func array(name, file string, ranks ...int) dataSet {
	return dataSet{name: name, file: name + "/" + file, ranks: ranks, form: ".npy"}
}

func events(name, file string, ranks ...int) dataSet {
	return dataSet{name: name, file: name + "/" + file, ranks: ranks, form: ".tns"}
}

func triples(name, file string, ranks ...int) dataSet {
	return events(name, file, ranks...).readBy("--modes 1,2,3 --header no --same-labels 1,3")
}

func (d dataSet) readBy(flags string) dataSet {
	d.flags = flags
	return d
}

// copyOf returns a data set as an input, which polyad converts for all programs.
func (b *bench) copyOf(d dataSet) input {
	return public(d.name, d.file).as(d.name+d.form, func(w io.Writer, _ io.Reader) error {
		converted := filepath.Join(b.scratch, "converted"+d.form)
		args := append([]string{"convert", filepath.Join(b.data, d.file), converted}, strings.Fields(d.flags)...)
		if d.form == ".tns" {
			args = append(args, "--out-index-base", "1")
		}
		if _, _, err := (command{program: polyadProgram, threads: threads}).run(b.ctx, b, args...); err != nil {
			return err
		}
		file, err := os.Open(converted)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	})
}

// dataSets has every public set that is a tensor as it stands. The folders of raw
// fluorescence files are not.
var dataSets = []dataSet{
	array("all-aml", "all_aml.csv", 2, 5),
	array("amino", "amino.npy", 3, 4),
	array("birmingham-parking", "tensor.npy", 3, 8),
	array("bread", "brod.mat", 2, 4),
	array("breast-mutations", "Samples_SBS.txt", 3, 5),
	array("college-grades", "grades.csv", 2, 4),
	array("depaulmovie", "ratings.txt", 1, 2).readBy("--modes userid,itemid --value rating --absent missing"),
	array("dorrit", "dorrit_trimmed.npy", 4, 6),
	array("eeg-alcoholism", "eeg.npy", 3, 6),
	array("eeg-eeglab", "eeg.npy", 3, 6),
	array("hangzhou-metro", "tensor.npy", 3, 6),
	array("incarmusic", "ratings.csv", 1, 2).readBy("--modes UserID,ItemID --value Rating --absent missing"),
	array("kddcup2017-travel-time", "route-day-slot.npy", 2, 4),
	array("los-loop-speed", "tensor.npy", 3, 5),
	array("nyc-taxi-trips", "tensor.mat", 3, 6),
	array("orl-faces", "orl.npy", 5, 10),
	array("shao-microbiome", "shao_clr.npy", 2, 3),
	array("sugar", "sugar.npy", 3, 4),
	events("bbc-news", "bbc.mtx", 5, 10),
	events("enron-email", "emails.tns.gz", 5, 10),
	triples("fb15k-237", "train.txt.gz", 5, 10),
	events("high-school", "contacts.tns.gz", 5, 9),
	events("icews14", "events.tns.gz", 5, 10),
	triples("kinship", "train.txt", 5, 10),
	events("lastfm", "plays.tsv.gz", 5, 10).readBy("--modes userID,artistID"),
	events("ml-latest-small", "ratings.csv.gz", 5, 10).readBy("--modes userId,movieId"),
	triples("nations", "train.txt", 3, 6),
	events("nyc-noise-catd", "weekday.tns.gz", 3, 6),
	events("olfactory-spikes", "pin.csv", 2, 4).readBy("--modes neuron,t_ms:100,trial"),
	events("pbmc-facs", "facs.mtx.gz", 3, 6),
	events("primary-school", "contacts.tns.gz", 5, 10),
	events("reuters21578", "Reuters21578.mat", 5, 10).readBy("--var fea"),
	{name: "tenx-folder", file: "tenx-folder", ranks: []int{2, 4}, form: ".tns"},
	triples("umls", "train.txt", 5, 10),
	events("us-flights-2001", "flights.tns.gz", 4, 8),
	triples("wn18rr", "train.txt.gz", 5, 10),
}
