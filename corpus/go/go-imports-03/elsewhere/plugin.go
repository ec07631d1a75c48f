package main

import "example.com/app/records"

func Save(text string) {
	records.StoreField(text)
}
