<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven only fetches the jars; port.toml compiles. YOUR SDK: add it as a dependency. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jevparity</groupId>
  <artifactId>adapter</artifactId>
  <version>0.1.0</version>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.19.2</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <!-- So that a changed version replaces the old jar. -->
          <stripVersion>true</stripVersion>
          <overWriteReleases>true</overWriteReleases>
          <overWriteSnapshots>true</overWriteSnapshots>
          <overWriteIfNewer>false</overWriteIfNewer>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
