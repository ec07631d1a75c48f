package main

import (
	"os"

	"example.com/forms"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	if command == "save" {
		forms.SubmitForm(text)
	}
}
