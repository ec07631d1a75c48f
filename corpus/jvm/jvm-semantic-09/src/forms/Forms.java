package forms;

import records.Store;

public final class Forms {
    public static void submitForm(String text) {
        Store.storeField(text.trim());
    }
}
