/** Debian's Java applications, each with the class path that it is started with. */

export interface JavaApplication {
  main: string;
  /** The application's own comes first. */
  jars: readonly [string, ...string[]];
}

export const debianJar = (name: string): string => `/usr/share/java/${name}.jar`;

const application = (main: string, own: string, libraries: string): JavaApplication => ({
  main,
  jars: [debianJar(own), ...libraries.split(/\s+/).map(debianJar)],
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
  maven: application(
    "org.apache.maven.cli.MavenCli",
    "maven3-embedder",
    `maven3-core maven3-artifact maven3-builder-support maven3-compat maven3-model maven3-model-builder maven3-plugin-api
    maven3-repository-metadata maven3-resolver-provider maven3-settings maven3-settings-builder maven3-slf4j-provider
    maven-resolver-api maven-resolver-impl maven-resolver-spi maven-resolver-util maven-resolver-connector-basic
    maven-resolver-transport-wagon maven-shared-utils aopalliance atinject-jsr330-api cdi-api commons-cli commons-io
    commons-lang3 geronimo-annotation-1.3-spec guava guice jansi plexus-cipher plexus-classworlds plexus-utils2
    plexus-component-annotations plexus-interpolation plexus-sec-dispatcher sisu-inject sisu-plexus slf4j-api
    wagon-provider-api wagon-file`,
  ),
  rhino: application("org.mozilla.javascript.tools.shell.Main", "js", "jline"),
} as const;

/** What follows `assay reach`. */
export const targetOf = ({ main, jars: [own, ...libraries] }: JavaApplication): [string, ...string[]] => [
  own,
  ...["--entry", main],
  ...libraries.flatMap((jar) => ["--library-path", jar]),
];
