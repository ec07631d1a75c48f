package main

import (
	"os"

	"example.com/records"
)

func each[Item any](items []Item, visit func(Item)) {
	for _, item := range items {
		visit(item)
	}
}

func main() {
	command, text := os.Args[1], os.Args[2]
	writer := &records.RecordWriter{}
	if command == "save" {
		each([]string{text}, writer.Write)
	}
}
