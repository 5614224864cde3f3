<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpuspan</groupId>
    <artifactId>gpuspan-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gpuspan-agent</artifactId>
  <description>The agent jar: start-up, options and Java bindings, packed with all the rest.</description>

  <!-- JdkInternals calls the JDK directly, which javac's release option forbids. Reflection would
       add a third to the agent's start-up time on Java 25. -->
  <properties>
    <maven.compiler.release/>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
  </properties>

  <!-- All are inside the jar. Being optional, they stay off the class path of a project that names it. -->
  <dependencies>
    <dependency>
      <groupId>io.gpuspan</groupId>
      <artifactId>gpuspan-otel-exporter</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <!-- Packed, but out of sight of the code that runs inside the application. -->
    <dependency>
      <groupId>io.gpuspan</groupId>
      <artifactId>gpuspan-tools</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.17</version>
      <optional>true</optional>
    </dependency>
    <!-- Packed for the tools. Templates name its types too, and get the application's copy. -->
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>${jna.version}</version>
      <optional>true</optional>
    </dependency>

    <!-- Not packed: templates are compiled against these, and run inside the application's copy. -->
    <dependency>
      <groupId>com.aparapi</groupId>
      <artifactId>aparapi</artifactId>
      <version>3.0.2</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>ai.djl</groupId>
      <artifactId>api</artifactId>
      <version>0.36.0</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>gpuspan-agent</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- The plugin cannot make them without a release. -->
          <createMissingPackageInfoClass>false</createMissingPackageInfoClass>
          <compilerArgs combine.children="append">
            <arg>--add-exports=java.base/jdk.internal.access=ALL-UNNAMED</arg>
            <arg>-Xlint:-options</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <!-- A JVM older than 17 must be able to load the entry point, and be told so. -->
          <execution>
            <id>entry-point</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <proc>none</proc>
              <compileSourceRoots>${project.basedir}/src/boot/java</compileSourceRoots>
              <outputDirectory>${project.build.directory}/boot</outputDirectory>
              <compilerArgs combine.self="override">
                <arg>-Xlint:-options</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The last step below puts the whole agent in its place. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/parts/shaded.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- It spares what a filter below includes, which may be reached by name. -->
              <minimizeJar>true</minimizeJar>
              <artifactSet>
                <excludes>
                  <exclude>org.jetbrains:annotations</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>**/module-info.class</exclude>
                    <exclude>**/*.kotlin_*</exclude>
                    <exclude>io/gpuspan/agent/advice/DontInline.class</exclude>
                    <!-- Of the SDK only the connections are used, and none of these by OkHttp. -->
                    <exclude>META-INF/services/*.ComponentProvider</exclude>
                    <exclude>META-INF/services/*.ConfigurableLogRecordExporterProvider</exclude>
                    <exclude>io/opentelemetry/sdk/logs/**</exclude>
                    <exclude>io/opentelemetry/sdk/metrics/internal/data/**</exclude>
                    <exclude>io/opentelemetry/sdk/metrics/internal/state/**</exclude>
                    <exclude>kotlin/io/path/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>io.gpuspan:*</artifact>
                  <includes>
                    <include>**</include>
                  </includes>
                </filter>
                <!-- Only cookies need the list, and OkHttp is given no place to keep them. -->
                <filter>
                  <artifact>com.squareup.okhttp3:*</artifact>
                  <excludes>
                    <exclude>**/PublicSuffixDatabase.list</exclude>
                  </excludes>
                </filter>
                <!-- ASM, and what Advice needs when Templates drives it: under half of the whole. -->
                <filter>
                  <artifact>net.bytebuddy:byte-buddy</artifact>
                  <includes>
                    <include>net/bytebuddy/ClassFileVersion*</include>
                    <include>net/bytebuddy/asm/Advice*</include>
                    <include>net/bytebuddy/asm/AsmVisitorWrapper*</include>
                    <include>net/bytebuddy/description/**</include>
                    <include>net/bytebuddy/dynamic/ClassFileLocator.class</include>
                    <include>net/bytebuddy/dynamic/ClassFileLocator$Resolution*</include>
                    <include>net/bytebuddy/dynamic/TargetType.class</include>
                    <include>net/bytebuddy/dynamic/scaffold/FieldLocator*</include>
                    <include>net/bytebuddy/dynamic/scaffold/InstrumentedType$Prepareable*</include>
                    <include>net/bytebuddy/dynamic/scaffold/TypeInitializer*</include>
                    <include>net/bytebuddy/implementation/Implementation*</include>
                    <include>net/bytebuddy/implementation/MethodAccessorFactory.class</include>
                    <include>net/bytebuddy/implementation/SuperMethodCall.class</include>
                    <include>net/bytebuddy/implementation/bytecode/**</include>
                    <include>net/bytebuddy/jar/asm/*</include>
                    <include>net/bytebuddy/jar/asm/signature/*</include>
                    <include>net/bytebuddy/matcher/*</include>
                    <include>net/bytebuddy/pool/*</include>
                    <include>net/bytebuddy/utility/**</include>
                    <include>META-INF/LICENSE</include>
                    <include>META-INF/NOTICE</include>
                    <include>META-INF/licenses/**</include>
                  </includes>
                  <excludes>
                    <exclude>net/bytebuddy/asm/Advice$AssignReturned*</exclude>
                    <exclude>net/bytebuddy/implementation/Implementation$Context$Default*</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>org.xerial:sqlite-jdbc</artifact>
                  <includes>
                    <include>org/sqlite/*</include>
                    <include>org/sqlite/*/*</include>
                    <include>org/sqlite/native/Linux/x86_64/*</include>
                    <include>org/sqlite/native/Linux/aarch64/*</include>
                    <include>sqlite-jdbc.properties</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>net.java.dev.jna:jna</artifact>
                  <includes>
                    <include>com/sun/jna/*</include>
                    <include>com/sun/jna/internal/*</include>
                    <include>com/sun/jna/ptr/*</include>
                    <include>com/sun/jna/win32/*</include>
                    <include>com/sun/jna/linux-x86-64/*</include>
                    <include>com/sun/jna/linux-aarch64/*</include>
                    <include>META-INF/LICENSE</include>
                    <include>META-INF/AL2.0</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <!-- Every class loader, even OSGi's, looks for java.* in the boot loader. -->
                <relocation>
                  <pattern>io.gpuspan.agent.advice.Bridge</pattern>
                  <shadedPattern>java.lang.GpuspanBridge</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.gpuspan.agent.advice.DontInline</pattern>
                  <shadedPattern>jdk.internal.vm.annotation.DontInline</shadedPattern>
                </relocation>
                <!-- Under their own names, the official agent would instrument these. -->
                <relocation>
                  <pattern>io.opentelemetry</pattern>
                  <shadedPattern>io.gpuspan.shaded.otel</shadedPattern>
                  <!-- These two texts in Libraries name the application's packages. -->
                  <excludes>
                    <exclude>io.opentelemetry.context</exclude>
                    <exclude>io.opentelemetry.javaagent</exclude>
                  </excludes>
                </relocation>
                <relocation>
                  <pattern>okhttp3</pattern>
                  <shadedPattern>io.gpuspan.shaded.okhttp3</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.prometheus</pattern>
                  <shadedPattern>io.gpuspan.shaded.prometheus</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>java.util.logging.Logger</pattern>
                  <shadedPattern>io.gpuspan.exporter.otlp.SilentLogger</shadedPattern>
                </relocation>
                <!-- JNA's classes cannot move, but the system properties it reads and sets can. -->
                <relocation>
                  <pattern>^(jna\.|jnidispatch\.path$)</pattern>
                  <shadedPattern>gpuspan.$1</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <!-- Hides all but the entry point where no class path scan finds it. -->
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete file="${project.build.directory}/gpuspan-agent.jar"/>
                <delete dir="${project.build.directory}/parts/private"/>
                <delete file="${project.build.directory}/parts/libraries.zip"/>
                <java sourcefile="${project.basedir}/src/build/java/io/gpuspan/build/SlimLibraries.java" classpath="${net.bytebuddy:byte-buddy:jar}" fork="true" failonerror="true">
                  <jvmarg value="-XX:TieredStopAtLevel=1"/>
                  <arg file="${project.build.directory}/parts/shaded.jar"/>
                  <arg file="${project.build.directory}/parts/private.jar"/>
                </java>
                <zip destfile="${project.build.directory}/parts/libraries.zip" filesonly="true" level="9">
                  <zipfileset src="${project.build.directory}/parts/private.jar">
                    <patternset includes="**/*.class" excludes="java/lang/*,io/gpuspan/boot/**,io/gpuspan/agent/**,io/gpuspan/exporter/drain/*,io/gpuspan/exporter/settings/*,io/gpuspan/exporter/worker/*,io/gpuspan/exporter/sampling/*,**/Rotation.class,io/gpuspan/hooks/*,io/gpuspan/hooks/record/*,io/gpuspan/model/*,io/gpuspan/model/api/*,**/Requester.class"/>
                  </zipfileset>
                </zip>
                <unzip src="${project.build.directory}/parts/private.jar" dest="${project.build.directory}/parts/private">
                  <firstmatchmapper>
                    <globmapper from="io/gpuspan/boot/*" to="io/gpuspan/boot/*"/>
                    <globmapper from="*.class" to="gpuspan/*.classdata"/>
                    <regexpmapper from="^META-INF/([^/]*(LICENSE|NOTICE|AL2.0)|licenses/).*" to="\0"/>
                    <globmapper from="*" to="gpuspan/*"/>
                  </firstmatchmapper>
                </unzip>
                <zip destfile="${project.build.directory}/gpuspan-agent.jar" filesonly="true" level="9">
                  <fileset dir="${project.build.directory}/parts/private" excludes="**/linux-amd64/libgpuspan.so">
                    <or>
                      <filename regex="^gpuspan/io/gpuspan/(exporter/(drain/|settings/|worker/|sampling/|.*/Rotation[.])|agent/(account|instrument|binding/(aparapi|library|spark))/|agent/context/(Builder|Keys|Span))"/>
                      <filename regex="[.]class(data)?$" negate="true"/>
                    </or>
                  </fileset>
                  <zipfileset dir="${project.basedir}/src/main/licenses" prefix="META-INF/licenses"/>
                  <zipfileset src="${org.xerial:sqlite-jdbc:jar}" includes="**/LICENSE.zentus" fullpath="META-INF/licenses/SQLite-JDBC"/>
                </zip>
                <!-- Not compressed: most of what each start loads, and what is read from the middle. -->
                <jar destfile="${project.build.directory}/gpuspan-agent.jar" update="true" compress="false" keepcompression="true" filesonly="true">
                  <manifest>
                    <attribute name="Premain-Class" value="io.gpuspan.boot.Agent"/>
                    <attribute name="Main-Class" value="io.gpuspan.boot.Agent"/>
                    <attribute name="Can-Retransform-Classes" value="true"/>
                    <attribute name="Can-Set-Native-Method-Prefix" value="true"/>
                    <attribute name="Enable-Native-Access" value="ALL-UNNAMED"/>
                    <attribute name="Implementation-Title" value="gpuspan"/>
                    <attribute name="Implementation-Version" value="${project.version}"/>
                  </manifest>
                  <fileset dir="${project.build.directory}/boot" includes="**/Agent.class"/>
                  <fileset dir="${project.build.directory}/parts/private" includes="io/**,gpuspan/java/**,gpuspan/io/gpuspan/agent/**/*.classdata,gpuspan/io/gpuspan/hooks/*.classdata,gpuspan/io/gpuspan/hooks/record/*.classdata,gpuspan/io/gpuspan/model/**/*.classdata,**/linux-amd64/libgpuspan.so" excludes="**/account/**,**/context/Builder*,**/context/Keys*,**/context/Span*,**/instrument/**,**/aparapi/**,**/library/**,**/spark/**"/>
                  <zipfileset file="${project.build.directory}/parts/libraries.zip" prefix="gpuspan"/>
                </jar>
                <zip destfile="${project.build.directory}/gpuspan-agent-sources.jar">
                  <multirootfileset basedirs="../model/src/main/java,../native-hooks/src/main/java,../otel-exporter/src/main/java,../tools/src/main/java,src/main/java,src/boot/java" type="file"/>
                  <zipfileset dir="../native-hooks/src/main/c" prefix="c"/>
                </zip>
                <attachartifact file="${project.build.directory}/gpuspan-agent-sources.jar" classifier="sources" type="jar"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
