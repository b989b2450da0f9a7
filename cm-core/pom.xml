<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tidegate</groupId>
    <artifactId>tidegate-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cm-core</artifactId>
  <description>The manager, formats, channels, blocks and the transport SPI.</description>

  <properties>
    <!-- The simulations run long enough to gain from the optimising compiler. -->
    <test.jit/>
    <module.name>io.tidegate</module.name>
  </properties>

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
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.cel</groupId>
      <artifactId>cel</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>${test.forks}</forkCount>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
