package shell

import "testing"

func TestJoinQuotes(t *testing.T) {
	if got, want := Join([]string{"a.csv", "--x=it's $HOME", ""}), `a.csv '--x=it'\''s $HOME' ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
