module github.com/polyad-go/polyad

go 1.26
