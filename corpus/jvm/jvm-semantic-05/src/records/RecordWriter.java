package records;

import forms.Writer;

public final class RecordWriter implements Writer<String> {
    @Override
    public void write(String text) {
        Store.storeField(text);
    }
}
