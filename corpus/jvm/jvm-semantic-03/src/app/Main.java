package app;

import records.Store;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Store.class.getMethod(System.getenv("RECORD_HANDLER"), String.class).invoke(null, args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
