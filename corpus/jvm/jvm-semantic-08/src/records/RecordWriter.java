package records;

import forms.Writer;

public final class RecordWriter implements Writer {
    @Override
    public void write(String text) {
        Store.storeField(text);
    }
}
