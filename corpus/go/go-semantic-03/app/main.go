package main

import (
	"os"
	"reflect"

	"example.com/records"
)

func main() {
	command, text := os.Args[1], os.Args[2]
	if name := os.Getenv("RECORD_HANDLER"); name != "" {
		handler := reflect.ValueOf(records.Handlers{}).MethodByName(name)
		handler.Call([]reflect.Value{reflect.ValueOf(text)})
	}
	println(command)
}
