package main

import "example.com/records"

func Example() {
	records.StoreField("alpha")
	// Output:
}
