package main

import (
	"os"

	"example.com/records"
)

type journal struct {
	*records.RecordWriter
}

func openWriter(command string) records.Writer {
	if command == "save" {
		return journal{&records.RecordWriter{}}
	}
	return records.ConsoleWriter{}
}

func emitText(writer records.Writer, text string) {
	writer.Write(text)
}

func main() {
	command, text := os.Args[1], os.Args[2]
	emitText(openWriter(command), text)
}
