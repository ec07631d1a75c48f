package main

import (
	"os"

	"example.com/records"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	records.EchoText(command + " " + text)
}
