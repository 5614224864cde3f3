<?xml version="1.0" encoding="UTF-8"?>
<!-- A project of its own, so that the main build never fetches Spring, and so that it can be copied. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>3.5.16</version>
    <relativePath/>
  </parent>

  <groupId>io.gpuspan</groupId>
  <artifactId>gpuspan-demo-spring</artifactId>
  <version>0.1.0</version>
  <description>A Spring Boot service that uses OpenCL. It has no dependency on gpuspan.</description>

  <properties>
    <!-- Micrometer Tracing's bridge: brave, or otel with -Dbridge=otel. -->
    <bridge>brave</bridge>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>
    <!-- The service's own spans go nowhere until you add an exporter for this bridge. -->
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-tracing-bridge-${bridge}</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl</artifactId>
      <version>2.0.6</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>service-${bridge}</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
