<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>sample</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <name>${project.artifactId} on ${java.version}</name>
</project>
