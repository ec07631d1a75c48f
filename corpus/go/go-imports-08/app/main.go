package main

import (
	"os"

	"example.com/app/internal/archive"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	if command == "save" {
		archive.Archive(text)
	}
}
