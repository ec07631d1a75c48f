package archive

import "example.com/records"

func Archive(text string) {
	records.StoreField(text)
}
