package app;

import records.Store;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            System.out.println(args[1].length() <= Store.LIMIT);
        } else {
            System.out.println(args[1]);
        }
    }
}
