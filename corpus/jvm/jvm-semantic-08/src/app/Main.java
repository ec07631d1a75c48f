package app;

import forms.EchoWriter;
import forms.Writer;
import records.RecordWriter;

public final class Main {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("save")) {
            Writer writer = new EchoWriter();
            writer.write(args[1]);
            System.out.println(writer instanceof RecordWriter);
        } else {
            System.out.println(args[1]);
        }
    }
}
