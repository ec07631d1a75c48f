package main

import (
	"os"
	"plugin"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	if path := os.Getenv("RECORD_PLUGIN"); path != "" {
		if _, err := plugin.Open(path); err != nil {
			panic(err)
		}
	}
	println(command, text)
}
