package app;

import records.Journal;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            System.out.println(Journal.NAME);
        } else {
            System.out.println(args[1]);
        }
    }
}
