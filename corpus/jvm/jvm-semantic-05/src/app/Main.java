package app;

import forms.Writer;
import records.RecordWriter;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Writer<String> writer = new RecordWriter();
            writer.emitText(args[1]);
        } else {
            System.out.println(args[1]);
        }
    }
}
