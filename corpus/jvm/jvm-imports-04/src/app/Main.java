package app;

import records.Store;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Store.storeField(args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
