package app;

import java.util.List;
import java.util.function.Consumer;
import records.Store;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Consumer<String> action = Store::storeField;
            List.of(args[1]).forEach(text -> action.accept(text.trim()));
        } else {
            System.out.println(args[1]);
        }
    }
}
