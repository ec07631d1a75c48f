package main

import (
	"os"

	_ "example.com/records"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	println(command, text)
}
