package spell

import "testing"

func TestCommandQuotes(t *testing.T) {
	if got, want := Command([]string{"a.csv", "--x=it's $HOME", ""}), `a.csv '--x=it'\''s $HOME' ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
