/** Debian's Java applications, each with the class path that its script in /usr/bin gives it. */

export interface JavaApplication {
  main: string;
  /** The application's own comes first. */
  jars: readonly [string, ...string[]];
}

export const debianJar = (name: string): string => `/usr/share/java/${name}.jar`;

const application = (main: string, own: string, libraries: string): JavaApplication => ({
  main,
  jars: [debianJar(own), ...libraries.split(" ").map(debianJar)],
});

export const JAVA_APPLICATIONS = {
  checkstyle: application(
    "com.puppycrawl.tools.checkstyle.Main",
    "checkstyle",
    "antlr4-runtime commons-lang3 commons-beanutils commons-collections3 guava commons-cli commons-logging picocli Saxon-HE reflections",
  ),
  fop: application(
    "org.apache.fop.cli.Main",
    "fop",
    "commons-io xml-apis batik-all commons-logging xercesImpl xmlgraphics-commons xml-apis-ext fontbox2",
  ),
  rhino: application("org.mozilla.javascript.tools.shell.Main", "js", "jline"),
} as const;

/** What follows `assay reach`. */
export const targetOf = ({ main, jars: [own, ...libraries] }: JavaApplication): [string, ...string[]] => [
  own,
  ...["--entry", main],
  ...libraries.flatMap((jar) => ["--library-path", jar]),
];
