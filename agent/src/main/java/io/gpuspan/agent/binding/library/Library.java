package io.gpuspan.agent.binding.library;

import java.util.List;

/**
 * The table of known libraries. A library that has no way to work on the CPU is never said to have
 * missed the GPU, since its calls that do nothing there would be false alarms.
 */
enum Library {
  OPENCV("opencv", "org.bytedeco.opencv.", "*"),
  CLBLAST("clblast", "org.jocl.blast.", "CLBlast"),
  JOGAMP(
      "jogamp",
      "com.jogamp.opencl.",
      "llb impl util gl CLBuffer CLCommandQueue CLContext CLDevice CLEvent CLEventList CLImage"
          + " CLImage2d CLImage3d CLKernel CLMemory CLPlatform CLProgram CLProgramBuilder"
          + " CLSampler CLSubBuffer CLUserEvent"),
  CLEARCL(
      "clearcl",
      "net.haesleinhuepf.clij.",
      "clearcl coremem converters kernels macro utilities CLIJ CLIJOps"),
  CLIJ2(
      "clij2",
      "net.haesleinhuepf.clij2.",
      "converters legacy plugins utilities AbstractCLIJ2Plugin CLIJ2 CLIJ2Ops"),
  ONNX_RUNTIME("onnxruntime", "ai.onnxruntime.", "*"),
  DJL(
      "djl",
      "ai.djl.",
      "engine inference modality ndarray nn repository training translate util BaseModel Model"
          + " huggingface ml mxnet onnxruntime pytorch tensorflow tensorrt"),
  XGBOOST(
      "xgboost",
      "ml.dmlc.xgboost4j.",
      "java.Booster java.DMatrix java.QuantileDMatrix java.XGBoost java.XGBoostJNI"
          + " scala.Booster scala.DMatrix scala.QuantileDMatrix scala.XGBoost scala.spark"),
  ND4J("nd4j", "org.nd4j.", "autodiff common jita linalg nativeblas rng"),
  CUDF("cudf", "ai.rapids.cudf.", "*"),
  CUVS("cuvs", "com.nvidia.cuvs.", "internal spi BruteForceIndex CagraIndex CuVSMatrix HnswIndex"),
  JCUDA(
      "jcuda",
      "jcuda.",
      "jcublas.JCublas jcublas.JCublas2 jcudnn.JCudnn jcufft.JCufft jcurand.JCurand"
          + " jcusolver.JCusolverDn jcusolver.JCusolverMg jcusolver.JCusolverRf"
          + " jcusolver.JCusolverSp jcusparse.JCusparse"),
  TORNADO_VM("tornadovm", "uk.ac.manchester.tornado.", "api drivers runtime");

  private static final String CUDA_BOOKKEEPING = "*Get* *Set* *Create* *Destroy* *ufferSize*";

  /** What the names of its classes start with, with slashes. */
  final String root;

  private final String binding;
  private final String prefix;
  private final String ownCode;

  /**
   * Describes a library.
   *
   * @param binding the value of {@code gpu.binding}
   * @param ownCode its packages and classes after the prefix. Most libraries share their prefix
   *     with their examples, which people copy and whose lines are the application's
   */
  Library(String binding, String prefix, String ownCode) {
    this.binding = binding;
    this.prefix = prefix;
    this.ownCode = ownCode;
    root = prefix.replace('.', '/');
  }

  /** The first row that has a method applies. They are made on demand, to keep start-up short. */
  List<Row> rows() {
    return switch (this) {
      case OPENCV ->
          List.of(
              row("global.opencv_cuda*", "*").taking("GpuMat").asynchronous(),
              row("global.opencv_*", "*").taking("UMat").asynchronous().mayMissTheGpu(),
              row("global.opencv_core", "finish"),
              row("opencv_core.UMat", "clone convertTo copyTo getMat setTo").asynchronous(),
              row("opencv_core.Mat", "convertTo copyTo").taking("UMat").asynchronous(),
              row("opencv_core.GpuMat", "download upload").asynchronous(),
              row("opencv_dnn.Net", "forward").mayMissTheGpu());
      case CLBLAST ->
          List.of(
              row("CLBlast", "*TempBufferSize CLBlastClearCache CLBlastOverrideParameters")
                  .wrapsC("CLBLAST")
                  .chatty(),
              row("CLBlast", "CLBlast*").wrapsC("CLBLAST"));
      case JOGAMP ->
          List.of(
              row("CLCommandQueue", "put*")
                  .asynchronous()
                  .through("llb.impl.CLImpl*", "dispatch_clEnqueue* clEnqueue*"),
              row("CLCommandQueue", "finish")
                  .through("llb.impl.CLImpl*", "dispatch_clFinish* dispatch_clWait*"),
              row("CLProgram", "build")
                  .asynchronous()
                  .through("llb.impl.CLImpl*", "clBuildProgram*"));
      case CLEARCL ->
          List.of(
              row("clearcl.ClearCLKernel", "run").asynchronous(),
              row("clearcl.ClearCLBuffer clearcl.ClearCLImage", "copyTo fill readFrom writeTo")
                  .asynchronous());
      case CLIJ2 ->
          List.of(
              row("CLIJ2Ops", "*").except("getCLIJ* getDimensions getSize").asynchronous(),
              row("CLIJ2", "push* pull*").asynchronous());
      case ONNX_RUNTIME ->
          List.of(
              row("OrtEnvironment", "createSession").about(Subject.MODEL_FILE),
              row("OrtSession", "run").about(Subject.LOADED_MODEL).mayMissTheGpu());
      case DJL ->
          List.of(
              row("inference.Predictor", "batchPredict").about(Subject.DJL_MODEL).mayMissTheGpu());
      case XGBOOST ->
          List.of(
              row("java.XGBoost", "loadModel").about(Subject.MODEL_FILE),
              row("java.Booster", "update boost")
                  .about(Subject.BOOSTING_ROUND)
                  .mayMissTheGpu()
                  .through("java.XGBoostJNI", "XGBooster*OneIter"),
              row("java.Booster", "predict* inplace_predict")
                  .about(Subject.LOADED_MODEL)
                  .mayMissTheGpu()
                  .through("java.XGBoostJNI", "XGBoosterPredict*"));
      case ND4J ->
          List.of(
              row("autodiff.samediff.SameDiff", "output").mayMissTheGpu(),
              row("linalg.api.blas.impl.BaseLevel3", "gemm").asynchronous().mayMissTheGpu(),
              row("linalg.cpu.nativecpu.ops.NativeOpExecutioner", "exec")
                  .about(Subject.ND4J_OPERATION)
                  .mayMissTheGpu(),
              row("linalg.jcublas.ops.executioner.CudaExecutioner", "exec")
                  .about(Subject.ND4J_OPERATION)
                  .asynchronous());
      case CUDF ->
          List.of(
              row("Table ColumnView ColumnVector *ChunkedReader", "*")
                  .except("close* create* delete* destroy* get* hasNext host* make*View set*")
                  .natives()
                  .asynchronous(),
              row("ColumnView", "getJSONObject* getElement").natives().asynchronous());
      case CUVS -> List.of(row("internal.*IndexImpl", "build merge search").ofAnyAccess());
      case JCUDA ->
          List.of(
              cuda("jcublas.JCublas2", "cublas?etVector* cublas?etMatrix*", "CUBLAS"),
              cuda("jcublas.JCublas2", CUDA_BOOKKEEPING, "CUBLAS").chatty(),
              cuda("jcublas.JCublas2", "cublas*", "CUBLAS"),
              row("jcublas.JCublas", "cublas*").except("cublasGetError").asynchronous(),
              cuda("jcudnn.JCudnn", CUDA_BOOKKEEPING, "CUDNN").chatty(),
              cuda("jcudnn.JCudnn", "cudnn*", "CUDNN"),
              cuda("jcufft.JCufft", CUDA_BOOKKEEPING, "CUFFT").chatty(),
              cuda("jcufft.JCufft", "cufft*", "CUFFT"),
              cuda("jcurand.JCurand", CUDA_BOOKKEEPING, "CURAND").chatty(),
              cuda("jcurand.JCurand", "curand*", "CURAND"),
              cuda("jcusolver.JCusolver??", CUDA_BOOKKEEPING, "CUSOLVER").chatty(),
              cuda("jcusolver.JCusolver??", "cusolver*", "CUSOLVER"),
              cuda("jcusparse.JCusparse", CUDA_BOOKKEEPING, "CUSPARSE").chatty(),
              cuda("jcusparse.JCusparse", "cusparse*", "CUSPARSE"));
      case TORNADO_VM ->
          List.of(
              row("api.TornadoExecutionPlan", "execute").mayMissTheGpu(),
              row("api.TaskGraph", "execute").ofAnyAccess().about(Subject.TASK_GRAPH));
    };
  }

  /** Adds the packages and classes whose frames are not the application's. */
  void addOwnCode(List<String> names) {
    for (String name : ownCode.split(" ", -1)) {
      names.add(prefix + name);
    }
  }

  private Row row(String classes, String methods) {
    return new Row(binding, prefix, classes, methods);
  }

  private Row cuda(String type, String methods, String statusFamily) {
    return row(type, methods)
        .except("*GetVersion *GetCudartVersion *String cusparseGetMat*")
        .wrapsC(statusFamily);
  }
}
