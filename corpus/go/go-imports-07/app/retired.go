//go:build ignore

package main

import "example.com/records"

func init() {
	records.StoreField("started")
}
