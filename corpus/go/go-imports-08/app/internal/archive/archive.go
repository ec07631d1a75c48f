package archive

import store "example.com/records"

func Archive(text string) {
	store.StoreField(text)
}
