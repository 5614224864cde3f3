# shellcheck shell=bash
# The real libraries that the tests tagged `libraries` run. Each gets a folder of its own in $CACHE,
# so that no other test has it on its class path. Source this after install.sh.

# need_jars NAME [--alone] GROUP:ARTIFACT:VERSION[:CLASSIFIER]...
# Puts these jars and their dependencies into $CACHE/NAME, and does it again when the list changes.
# The jars after --alone come without their dependencies.
need_jars() {
  local folder=$CACHE/$1 coordinates group artifact version classifier exclusion=
  shift
  [[ $(cat "$folder/.gpuspan-packages" 2>/dev/null) != "$*" ]] || return 0
  say "Fetching with Maven into $folder: $*"
  rm -rf "$folder"
  mkdir -p "$folder"
  {
    echo '<project><modelVersion>4.0.0</modelVersion>'
    echo '<groupId>io.gpuspan</groupId><artifactId>jars</artifactId><version>0</version><dependencies>'
    for coordinates; do
      if [[ $coordinates == --alone ]]; then
        exclusion='<exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>'
        continue
      fi
      IFS=: read -r group artifact version classifier <<<"$coordinates"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId>"
      echo "<version>$version</version><classifier>$classifier</classifier>"
      echo "<exclusions>$exclusion</exclusions></dependency>"
    done
    echo '</dependencies></project>'
  } >"$folder/pom.xml"
  mvn --batch-mode --quiet --file "$folder/pom.xml" -DincludeScope=runtime -DoutputDirectory="$folder" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2 ||
    fail "Maven could not fetch $*"
  echo "$*" >"$folder/.gpuspan-packages"
}

# Xenova's ONNX export of the sentence embedding model all-MiniLM-L6-v2, with its vocabulary.
need_model() {
  local folder=$CACHE/all-MiniLM-L6-v2 file
  need_packages curl:curl
  mkdir -p "$folder"
  for file in onnx/model_quantized.onnx vocab.txt; do
    [[ ! -f $folder/${file##*/} ]] || continue
    say "Downloading $file of Xenova/all-MiniLM-L6-v2 into $folder"
    curl --silent --show-error --fail --location --retry 3 --output "$folder/partial" \
      "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/$file" ||
      fail "the model could not be downloaded"
    mv "$folder/partial" "$folder/${file##*/}"
  done
}

need_libraries() {
  local javacpp=1.5.11 clij=net.haesleinhuepf version
  need_jars opencv org.bytedeco:opencv:4.10.0-$javacpp{,:linux-x86_64} \
    org.bytedeco:{openblas:0.3.28-,javacpp:}$javacpp:linux-x86_64
  for version in 1.4.1 1.4.2; do
    need_jars aparapi-jni-$version com.aparapi:aparapi{-jni:$version,:2.0.0}
  done
  need_jars clblast org.jocl:jocl-blast:1.5.0
  need_jars jogamp org.jogamp.{jocl:jocl,gluegen:gluegen-rt}:2.6.0{,:natives-linux-amd64}
  # Some of CLIJ's dependencies are not on Maven Central. The test has stand-ins for two classes.
  need_jars clij --alone $clij:clij2_:2.5.3.1 $clij:clij-clearcl:2.5.0.1 $clij:clij_:1.9.0.1 \
    $clij:clij-core:1.8.0.6 $clij:clij-coremem:2.3.0.4 org.jocl:jocl:2.0.4 net.imagej:ij:1.53c \
    net.imglib2:imglib2:6.1.0 com.nativelibs4java:bridj:0.7.0 org.apache.commons:commons-lang3:3.11 \
    org.scijava:scijava-common:2.99.2
  need_jars djl ai.djl.onnxruntime:onnxruntime-engine:0.36.0 # with ONNX Runtime 1.21.1
  need_jars djl-pytorch ai.djl.pytorch:pytorch-{engine:0.36.0,jni:2.7.1-0.36.0} \
    ai.djl.pytorch:pytorch-native-cpu:2.7.1:linux-x86_64
  need_model
  need_jars xgboost --alone ml.dmlc:xgboost4j_2.12:2.1.4 commons-logging:commons-logging:1.3.2 \
    com.esotericsoftware:kryo:5.6.0
  need_jars nd4j org.nd4j:nd4j-native:1.0.0-M2.1{,:linux-x86_64} \
    org.bytedeco:openblas:0.3.19-1.5.7:linux-x86_64
  need_jars cudf ai.rapids:cudf:25.04.0
  need_jars jcublas --alone org.jcuda:jcublas{:12.6.0,-natives:12.6.0:linux-x86_64}
  need_jars onnxruntime-gpu com.microsoft.onnxruntime:onnxruntime_gpu:1.23.2
  need_conda_environment cublas cuda-version=12.6 libcublas libcufft libcurand cuda-cudart cudnn=9
}
