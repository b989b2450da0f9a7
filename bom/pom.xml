<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tidegate</groupId>
    <artifactId>tidegate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>tidegate-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of Tidegate's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>attr-lists</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>pull-scheduler</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>cm-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>transport-socket</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>transport-fabric</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>transport-datagram</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>evpath-bridge</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>arrays</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.tidegate</groupId>
        <artifactId>flink-connector</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Installed without its parent, whose choice of other libraries' versions is not for importers. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.6.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <updatePomFile>true</updatePomFile>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <pomElements>
                <description>interpolate</description>
                <dependencyManagement>interpolate</dependencyManagement>
                <dependencies>remove</dependencies>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
