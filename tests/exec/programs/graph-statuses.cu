// As statuses.cu, for graphs, pools and the rarer calls. It needs CUDA 13.
// graph-statuses.out is what an H200 printed with CUDA 13.0: one run for each section, in order.
#include <thread>

#include "include/statuses.h"

__device__ int counter[4];

__global__ void nothing() {}
__global__ void add(int *p, int value) { p[threadIdx.x] += value; }
__global__ void multiply(int *p, int value) { p[threadIdx.x] *= value; }

static void count(void *calls) { ++*(int *)calls; }
static void count_twice(void *calls) { *(int *)calls += 2; }
static void callback(cudaStream_t, cudaError_t, void *) {}

const cudaStreamCaptureMode global = cudaStreamCaptureModeGlobal;
const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, no_gpu = {cudaMemLocationTypeDevice, 9},
                      cpu = {cudaMemLocationTypeHost, 0};

static cudaStream_t s, t, apart;
static cudaEvent_t e, f;
static cudaGraph_t g, other;
static cudaGraphExec_t x;
static cudaGraphNode_t a, b, c, found[8], targets[8];
static int *d, *pinned, pageable[4], calls;
static void *p, *q;
static size_t n;

static void prepare()
{
    cudaStreamCreate(&s), cudaStreamCreate(&t);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&e), cudaEventCreate(&f);
    cudaMalloc(&d, 256), cudaMallocHost(&pinned, 256), cudaMemset(d, 0, 256);
    add<<<1, 1>>>(d, 0), multiply<<<1, 1>>>(d, 0), nothing<<<1, 1>>>();
    cudaDeviceSynchronize();
}

static int state(cudaStream_t stream)
{
    cudaStreamCaptureStatus status = (cudaStreamCaptureStatus)9;
    cudaStreamIsCapturing(stream, &status);
    return status;
}

static size_t nodes(cudaGraph_t graph) { return cudaGraphGetNodes(graph, nullptr, &n), n; }
static size_t edges(cudaGraph_t graph) { return cudaGraphGetEdges(graph, 0, 0, 0, &n), n; }

static int type(cudaGraphNode_t node)
{
    cudaGraphNodeType kind = cudaGraphNodeTypeCount;
    return cudaGraphNodeGetType(node, &kind), kind;
}

static int fetch(const void *from)
{
    int value = -1;
    cudaDeviceSynchronize(), cudaMemcpy(&value, from, 4, d2h);
    return value;
}

static int launched() { return cudaGraphLaunch(x, s), fetch(d); }

static int run(cudaGraph_t graph) { return cudaGraphInstantiate(&x, graph, 0), launched(); }

static cudaKernelNodeParams *kernel(void (*function)(int *, int), int value, unsigned threads = 1)
{
    static int argument;
    static void *arguments[] = {&d, &argument};
    static cudaKernelNodeParams launch;
    argument = value;
    launch = {(void *)function, 1, threads, 0, arguments, nullptr};
    return &launch;
}

static void capture()
{
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    unsigned long long id, second_id;
    SHOW(cudaStreamBeginCapture(0, global));
    SHOW(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)7));
    SHOW(cudaStreamEndCapture(s, &g));
    SHOW(cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 0));
    SHOW(cudaStreamGetCaptureInfo(s, &status, &id, &other, &last, nullptr, &n)), VALUE(status);
    SHOW(cudaStreamBeginCapture(s, global)), VALUE(state(s)), VALUE(state(t));
    SHOW(cudaStreamBeginCapture(s, global)), VALUE(state(s));
    SHOW(cudaStreamIsCapturing(0, &status)), VALUE(state(s));
    LAUNCH(add<<<1, 1, 0, s>>>(d, 3));
    SHOW(cudaEventRecord(e, s));
    SHOW(cudaStreamWaitEvent(t, e)), VALUE(state(t));
    SHOW(cudaMemsetAsync(d + 8, 1, 4, t));
    LAUNCH(multiply<<<1, 1, 0, s>>>(d, 2));
    SHOW(cudaEventRecord(f, t));
    SHOW(cudaStreamWaitEvent(s, f));
    SHOW(cudaStreamGetCaptureInfo(s, &status, &id, &other, &last, nullptr, &n)), VALUE(n);
    SHOW(cudaStreamGetCaptureInfo(t, &status, &second_id)), VALUE(id == second_id);
    SHOW(cudaMemcpyAsync(pinned, d, 4, d2h, s));
    SHOW(cudaMemcpyAsync(pageable, d, 4, d2h, s));
    SHOW(cudaLaunchHostFunc(s, count, &calls));
    SHOW(cudaGraphDestroy(other));
    SHOW(cudaStreamEndCapture(s, &g)), VALUE(g == other), VALUE(state(s)), VALUE(state(t));
    VALUE(nodes(g)), VALUE(edges(g)), VALUE(fetch(d)), VALUE(calls);
    VALUE(run(g)), VALUE(launched()), VALUE(*pinned), VALUE(*pageable), VALUE(calls);
    SHOW(cudaEventQuery(e));
    SHOW(cudaEventSynchronize(e));
    SHOW(cudaStreamWaitEvent(t, e)), VALUE(state(t));
    SHOW(cudaEventElapsedTime((float *)pageable, e, f));
    SHOW(cudaEventRecord(e, s));
    SHOW(cudaEventSynchronize(e));

    cudaStreamBeginCapture(s, global);
    SHOW(cudaMemcpyAsync(d, pageable, 4, h2d, s));
    SHOW(cudaStreamEndCapture(s, &g));
    *pageable = 77, VALUE(run(g));

    cudaGraphCreate(&g, 0), cudaGraphAddKernelNode(&a, g, nullptr, 0, kernel(add, 3));
    SHOW(cudaStreamBeginCaptureToGraph(s, g, &a, nullptr, 1, global));
    multiply<<<1, 1, 0, s>>>(d, 2);
    SHOW(cudaStreamUpdateCaptureDependencies(s, &a, nullptr, 1, cudaStreamSetCaptureDependencies));
    cudaMemsetAsync(d + 8, 0, 4, s);
    SHOW(cudaStreamEndCapture(s, &other)), VALUE(g == other), VALUE(nodes(g)), VALUE(edges(g));

    SHOW(cudaStreamBeginCapture(cudaStreamPerThread, global));
    SHOW(cudaStreamEndCapture(cudaStreamPerThread, &g)), VALUE(nodes(g));
    cudaStreamBeginCapture(s, global);
    SHOW(cudaStreamEndCapture(s, nullptr)), VALUE(state(s));
}

// Makes one call during a capture, and shows what that does to the capture.
#define DURING_IN(stream, mode, ...)                                              \
    (cudaStreamBeginCapture(stream, mode), add<<<1, 1, 0, stream>>>(d, 1),        \
     show(#__VA_ARGS__, (__VA_ARGS__)), show("  ends", cudaStreamEndCapture(stream, &g)))
#define DURING(...) DURING_IN(s, global, __VA_ARGS__)

template <class Function> static cudaError_t in_thread(Function function)
{
    cudaError_t status;
    std::thread([&] { status = function(); }).join();
    return status;
}

static void capture_errors()
{
    cudaGraphCreate(&other, 0), cudaGraphAddEmptyNode(&a, other, nullptr, 0);
    cudaGraphInstantiate(&x, other, 0), cudaMalloc(&q, 4), cudaEventRecord(f, t);
    DURING(cudaStreamSynchronize(s)), VALUE(g == nullptr);
    DURING(cudaStreamQuery(s));
    DURING(cudaDeviceSynchronize());
    DURING(cudaStreamSynchronize(0));
    DURING(cudaStreamSynchronize(t));
    DURING(cudaStreamQuery(t));
    DURING(cudaEventSynchronize(f));
    DURING(cudaEventQuery(f));
    DURING(cudaMalloc(&p, 4));
    DURING(cudaMallocHost(&p, 4));
    DURING(cudaMallocManaged(&p, 4));
    DURING(cudaMallocAsync(&p, 4, t));
    DURING(cudaFree(q));
    DURING(cudaFree(nullptr));
    DURING(cudaFreeHost(pinned));
    DURING(cudaHostRegister(pageable, 4, 0));
    DURING(cudaMemcpy(pageable, d, 4, d2h));
    DURING(cudaMemset(d, 0, 4));
    DURING(cudaMemcpyToSymbol(counter, pageable, 4));
    DURING((nothing<<<1, 1>>>(), cudaPeekAtLastError()));
    DURING((nothing<<<1, 1, 0, t>>>(), cudaPeekAtLastError()));
    DURING((nothing<<<1, 2000, 0, s>>>(), cudaPeekAtLastError()));
    DURING(cudaMemcpyAsync(d, pinned, 999, h2d, s));
    DURING(cudaMemcpyAsync(pageable, d + 8, 4, d2h, t));
    DURING(cudaStreamAddCallback(s, callback, nullptr, 0));
    DURING(cudaGraphLaunch(x, s));
    DURING(cudaGraphInstantiate(&x, other, 0));
    DURING(cudaMemGetInfo(&n, &n));
    DURING(cudaEventRecord(e, 0));
    DURING(cudaStreamWaitEvent(s, f));
    DURING(cudaStreamWaitEvent(s, f, cudaEventWaitExternal)), VALUE(nodes(g));
    DURING(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal)), VALUE(nodes(g));
    DURING((cudaEventRecord(e, s), cudaEventSynchronize(e)));
    DURING((cudaEventRecord(e, s), cudaEventQuery(e)));
    DURING((cudaEventRecord(e, s), cudaEventElapsedTime((float *)pageable, e, e)));
    DURING((cudaEventRecord(e, s), cudaStreamWaitEvent(0, e)));
    DURING((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e))), VALUE(state(t));
    DURING((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), cudaMemsetAsync(d + 8, 0, 4, t)));
    VALUE(state(t)), VALUE(state(s));
    DURING((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), cudaStreamEndCapture(t, &g)));
    VALUE(state(t)), VALUE(state(s));
    cudaStreamBeginCapture(t, global), cudaMemsetAsync(d + 8, 0, 4, t), cudaEventRecord(e, t);
    DURING(cudaStreamWaitEvent(s, e));
    SHOW(cudaStreamEndCapture(t, &g));

    puts("in a non-blocking stream");
    DURING_IN(apart, global, (nothing<<<1, 1>>>(), cudaPeekAtLastError()));
    DURING_IN(apart, global, cudaMemcpy(pageable, d, 4, d2h));
    DURING_IN(apart, global, cudaDeviceSynchronize());
    puts("relaxed");
    DURING_IN(s, cudaStreamCaptureModeRelaxed, cudaMalloc(&p, 4));
    DURING_IN(s, cudaStreamCaptureModeRelaxed, cudaStreamSynchronize(t));
    DURING_IN(s, cudaStreamCaptureModeRelaxed, cudaStreamSynchronize(s));
    DURING_IN(s, cudaStreamCaptureModeRelaxed, cudaDeviceSynchronize());
    DURING_IN(s, cudaStreamCaptureModeRelaxed, cudaFree(p));
    puts("in another thread");
    DURING(in_thread([] { return cudaMalloc(&p, 4); }));
    DURING_IN(s, cudaStreamCaptureModeThreadLocal, in_thread([] { return cudaMalloc(&p, 4); }));
    DURING(in_thread([] { return cudaStreamEndCapture(s, &g); }));
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode)), VALUE(mode);
    DURING(cudaMalloc(&p, 4));
    cudaThreadExchangeStreamCaptureMode(&mode);

    puts("after an error");
    cudaStreamBeginCapture(s, global), cudaStreamQuery(s), cudaGetLastError(), VALUE(state(s));
    LAUNCH(nothing<<<1, 1, 0, s>>>());
    SHOW(cudaMemsetAsync(d, 0, 4, s));
    SHOW(cudaEventRecord(e, s));
    SHOW(cudaStreamSynchronize(s));
    SHOW(cudaMalloc(&p, 4));
    SHOW(cudaStreamEndCapture(s, &g)), VALUE(state(s));
    SHOW(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(s, f, cudaEventWaitExternal));
}

static void structure()
{
    SHOW(cudaGraphCreate(&g, 1));
    SHOW(cudaGraphCreate(nullptr, 0));
    SHOW(cudaGraphCreate(&g, 0)), cudaGraphCreate(&other, 0), VALUE(run(g));
    SHOW(cudaGraphAddEmptyNode(&a, nullptr, nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(nullptr, g, nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(&a, g, nullptr, 1));
    SHOW(cudaGraphAddKernelNode(&b, g, nullptr, 0, kernel(multiply, 5)));
    SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, kernel(add, 2)));
    SHOW(cudaGraphAddEmptyNode(&c, other, &a, 1));
    found[0] = found[1] = a;
    SHOW(cudaGraphAddEmptyNode(&c, g, found, 2)), VALUE(nodes(g));
    SHOW(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, &a, &a, nullptr, 1));
    SHOW(cudaGraphAddDependencies(other, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, nullptr, nullptr, nullptr, 0));
    VALUE(run(g));
    SHOW(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&x, g, 0));
    cudaGraphInstantiateParams how = {};
    SHOW(cudaGraphInstantiateWithParams(&x, g, &how)), VALUE(how.result_out);
    SHOW(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(&c, g, &b, 1)), VALUE(type(a)), VALUE(type(c));
    n = 8, found[3] = a, SHOW(cudaGraphGetNodes(g, found, &n)), VALUE(n);
    VALUE(found[0] == b), VALUE(found[2] == c), VALUE(found[3] == nullptr);
    n = 2, SHOW(cudaGraphGetNodes(g, found, &n)), VALUE(n);
    n = 0, SHOW(cudaGraphGetNodes(g, found, &n)), VALUE(n);
    SHOW(cudaGraphGetNodes(g, found, nullptr));
    n = 8, SHOW(cudaGraphGetRootNodes(g, found, &n)), VALUE(n), VALUE(found[0] == a);
    n = 8, SHOW(cudaGraphGetEdges(g, found, targets, nullptr, &n)), VALUE(n);
    VALUE(found[0] == b), VALUE(targets[0] == c);
    SHOW(cudaGraphGetEdges(g, found, nullptr, nullptr, &n));
    n = 8, SHOW(cudaGraphNodeGetDependencies(b, found, nullptr, &n)), VALUE(n), VALUE(*found == a);
    n = 8, SHOW(cudaGraphNodeGetDependentNodes(b, found, nullptr, &n)), VALUE(*found == c);
    SHOW(cudaGraphNodeFindInClone(found, a, other));
    SHOW(cudaGraphClone(&other, g)), VALUE(nodes(other)), VALUE(edges(other));
    SHOW(cudaGraphNodeFindInClone(found, a, other)), VALUE(*found != a);
    SHOW(cudaGraphKernelNodeSetParams(*found, kernel(add, 1))), VALUE(run(other)), VALUE(run(g));
    SHOW(cudaGraphDestroyNode(b)), VALUE(nodes(g)), VALUE(edges(g)), VALUE(launched());
    SHOW(cudaGraphAddChildGraphNode(&b, g, &a, 1, other)), VALUE(type(b));
    SHOW(cudaGraphDestroy(other)), VALUE(run(g));
    SHOW(cudaGraphChildGraphNodeGetGraph(a, &other));
    SHOW(cudaGraphChildGraphNodeGetGraph(b, &other)), VALUE(nodes(other));
    SHOW(cudaGraphDestroy(other));
    SHOW(cudaGraphInstantiate(&x, g, 1024));
    SHOW(cudaGraphInstantiate(&x, g, cudaGraphInstantiateFlagUpload));
    SHOW(cudaGraphInstantiate(nullptr, g, 0));
    SHOW(cudaGraphInstantiate(&x, nullptr, 0));
    unsigned long long flags;
    SHOW(cudaGraphInstantiateWithFlags(&x, g, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphExecGetFlags(x, &flags)), VALUE(flags);
    SHOW(cudaGraphUpload(x, s));
    SHOW(cudaGraphLaunch(nullptr, s));
    SHOW(cudaGraphDebugDotPrint(g, "/no/such/folder/graph.dot", 0));
    SHOW(cudaGraphExecDestroy(x));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphDestroy(nullptr));
}

static void kinds_of_node()
{
    cudaKernelNodeParams launch = *kernel(add, 9);
    cudaGraphCreate(&g, 0);
    SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, nullptr));
    SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, kernel(add, 1, 2000)));
    SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, kernel(add, 1, 0)));
    SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, kernel(nullptr, 1)));
    launch.kernelParams = nullptr, SHOW(cudaGraphAddKernelNode(&a, g, nullptr, 0, &launch));
    cudaMemsetParams set = {d, 0, 0x01020304, 4, 2, 1};
    SHOW(cudaGraphAddMemsetNode(&a, g, nullptr, 0, &set)), VALUE(run(g)), VALUE(fetch(d + 2));
    set.elementSize = 2, SHOW(cudaGraphMemsetNodeSetParams(a, &set));
    set.value = 0x0506, SHOW(cudaGraphMemsetNodeSetParams(a, &set)), VALUE(run(g));
    set.elementSize = 3, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    set = {d, 0, 0, 4, 65, 1}, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    set = {d, 0, 0, 4, 0, 1}, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    set = {d, 0, 0, 4, 1, 0}, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    set = {d, 4, 0, 4, 2, 2}, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    set = {(char *)d + 1, 0, 0, 4, 1, 1}, SHOW(cudaGraphAddMemsetNode(&b, g, nullptr, 0, &set));
    SHOW(cudaGraphMemsetNodeGetParams(a, &set)), VALUE(set.elementSize), VALUE(set.width);
    SHOW(cudaGraphKernelNodeGetParams(a, &launch));
    SHOW(cudaGraphKernelNodeSetParams(a, kernel(add, 1)));
    SHOW(cudaGraphAddKernelNode(&b, g, &a, 1, kernel(add, 9, 2))), kernel(add, 0);
    SHOW(cudaGraphKernelNodeGetParams(b, &launch)), VALUE(launch.func == (void *)add);
    VALUE(launch.blockDim.x), VALUE(*(int *)launch.kernelParams[1]);
    cudaKernelNodeAttrValue attribute = {};
    attribute.priority = -1;
    SHOW(cudaGraphKernelNodeSetAttribute(b, cudaLaunchAttributePriority, &attribute));
    attribute.priority = 0;
    SHOW(cudaGraphKernelNodeGetAttribute(b, cudaLaunchAttributePriority, &attribute));
    VALUE(attribute.priority);

    SHOW(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, pinned, d, 999, d2h));
    SHOW(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, pinned, d, 0, d2h));
    SHOW(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, nullptr, d, 4, d2h));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&c, g, &b, 1, counter, d, 4, 4, d2d));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&a, g, &b, 1, counter, d, 4, 16, d2d));
    SHOW(cudaGraphAddMemcpyNodeFromSymbol(&a, g, &c, 1, pinned, counter, 4, 4, d2h));
    cudaMemcpy3DParms box = {};
    SHOW(cudaGraphAddMemcpyNode(&c, g, &b, 1, &box));
    SHOW(cudaGraphMemcpyNodeGetParams(a, &box)), VALUE(box.dstPtr.ptr == pinned);
    VALUE(box.extent.width), VALUE(box.extent.height), VALUE(box.extent.depth);
    box = {};
    box.srcPtr = {d, 8, 8, 2}, box.dstPtr = {pinned + 8, 4, 4, 3}, box.extent = {4, 2, 2};
    box.kind = d2h;
    SHOW(cudaGraphAddMemcpyNode(&c, g, &b, 1, &box));
    cudaHostNodeParams host = {nullptr, &calls};
    SHOW(cudaGraphAddHostNode(&b, g, &a, 1, &host));
    host.fn = count, SHOW(cudaGraphAddHostNode(&b, g, &a, 1, &host));
    host = {}, SHOW(cudaGraphHostNodeGetParams(b, &host)), VALUE(host.fn == count);
    SHOW(cudaGraphAddEventRecordNode(&c, g, &b, 1, e)), VALUE(type(c));
    cudaEvent_t event;
    SHOW(cudaGraphEventRecordNodeGetEvent(c, &event)), VALUE(event == e);
    SHOW(cudaGraphEventWaitNodeGetEvent(c, &event));
    SHOW(cudaGraphAddEventWaitNode(&a, g, nullptr, 0, f)), VALUE(type(a));
    cudaGraphInstantiate(&x, g, 0), cudaGraphLaunch(x, s);
    SHOW(cudaEventSynchronize(e)), VALUE(calls), VALUE(*pinned);
    SHOW(cudaStreamSynchronize(s)), VALUE(pinned[8]), VALUE(nodes(g));

    cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
    any.kernel.func = (void *)add, any.kernel.gridDim = any.kernel.blockDim = dim3(1);
    any.kernel.kernelParams = kernel(add, 4)->kernelParams;
    cudaGraphCreate(&g, 0), cudaMemset(d, 0, 4);
    SHOW(cudaGraphAddNode(&a, g, nullptr, nullptr, 0, &any)), VALUE(run(g));
    kernel(add, 10), SHOW(cudaGraphExecNodeSetParams(x, a, &any)), VALUE(launched());
    kernel(add, 100), SHOW(cudaGraphNodeSetParams(a, &any)), VALUE(run(g));
    any.type = cudaGraphNodeTypeCount, SHOW(cudaGraphAddNode(&a, g, nullptr, nullptr, 0, &any));

    cudaUserObject_t object;
    calls = 0;
    SHOW(cudaUserObjectCreate(&object, &calls, count, 1, 0));
    SHOW(cudaUserObjectCreate(&object, &calls, count, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, &calls, count, 1, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectRetain(object, 1));
    SHOW(cudaGraphRetainUserObject(g, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaUserObjectRelease(object, 1)), VALUE(calls);
    SHOW(cudaGraphReleaseUserObject(g, object, 1));
}

template <class Function> static cudaGraph_t captured(Function function)
{
    cudaGraph_t graph;
    cudaStreamBeginCapture(s, global), function(), cudaStreamEndCapture(s, &graph);
    return graph;
}

#define UPDATE(...)                                                              \
    (show(#__VA_ARGS__, cudaGraphExecUpdate(x, captured([] { __VA_ARGS__; }), &info)), \
     VALUE(info.result), VALUE(info.errorNode != nullptr), VALUE(launched()))

static void updates()
{
    cudaGraphExecUpdateResultInfo info;
    g = captured([] { add<<<1, 1, 0, s>>>(d, 1), cudaMemsetAsync(d + 8, 1, 4, s); });
    VALUE(run(g));
    UPDATE(add<<<1, 2, 0, s>>>(d, 10), cudaMemsetAsync(d + 9, 2, 4, s));
    UPDATE(multiply<<<1, 1, 0, s>>>(d, 2), cudaMemsetAsync(d + 8, 1, 8, s));
    UPDATE(add<<<1, 1, 0, s>>>(d, 1));
    UPDATE(add<<<1, 1, 0, s>>>(d, 1), nothing<<<1, 1, 0, s>>>());
    cudaGraphClone(&other, g), n = 8, cudaGraphGetNodes(other, found, &n);
    cudaGraphRemoveDependencies(other, found, found + 1, nullptr, 1);
    SHOW(cudaGraphExecUpdate(x, other, &info)), VALUE(info.result), VALUE(info.errorNode == found[1]);
    SHOW(cudaGraphExecUpdate(x, g, nullptr));
    SHOW(cudaGraphExecKernelNodeSetParams(x, found[0], kernel(add, 5)));
    n = 8, cudaGraphGetNodes(g, found, &n), a = found[0], b = found[1];
    SHOW(cudaGraphExecKernelNodeSetParams(x, a, kernel(add, 5))), VALUE(launched());
    SHOW(cudaGraphExecKernelNodeSetParams(x, b, kernel(add, 5)));
    SHOW(cudaGraphExecKernelNodeSetParams(x, a, kernel(add, 5, 2000)));
    cudaGraphLaunch(x, s), cudaGraphExecKernelNodeSetParams(x, a, kernel(multiply, 2));
    VALUE(launched());
    unsigned is_on;
    SHOW(cudaGraphNodeSetEnabled(x, a, 0)), VALUE(launched());
    SHOW(cudaGraphExecUpdate(x, g, &info));
    SHOW(cudaGraphNodeGetEnabled(x, a, &is_on)), VALUE(is_on);
    SHOW(cudaGraphNodeSetEnabled(x, a, 1)), VALUE(launched());
    cudaMemsetParams set = {d, 0, 0, 1, 4, 1};
    SHOW(cudaGraphExecMemsetNodeSetParams(x, b, &set)), VALUE(launched());

    cudaHostNodeParams host = {count, &calls};
    cudaGraphCreate(&g, 0), pinned[0] = 3, pinned[1] = 4;
    cudaGraphAddMemcpyNode1D(&a, g, nullptr, 0, d, pinned, 4, h2d);
    cudaGraphAddHostNode(&b, g, &a, 1, &host);
    cudaGraphAddChildGraphNode(&c, g, &b, 1, captured([] { add<<<1, 1, 0, s>>>(d, 10); }));
    VALUE(run(g));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(x, a, d, pinned + 1, 8, h2d));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(x, a, d, d + 8, 4, d2d));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(x, a, d, pinned + 1, 0, h2d));
    host.fn = count_twice, SHOW(cudaGraphExecHostNodeSetParams(x, b, &host));
    SHOW(cudaGraphNodeSetEnabled(x, b, 0));
    SHOW(cudaGraphExecChildGraphNodeSetParams(x, c, captured([] { add<<<1, 1, 0, s>>>(d, 20); })));
    SHOW(cudaGraphExecChildGraphNodeSetParams(x, c, captured([] {})));
    VALUE(launched()), VALUE(calls);
}

static size_t graph_memory(cudaGraphMemAttributeType which)
{
    return cudaDeviceGetGraphMemAttribute(0, which, &n), n >> 20;
}

#define GRAPH_MEMORY()                                       \
    (VALUE(graph_memory(cudaGraphMemAttrUsedMemCurrent)),    \
     VALUE(graph_memory(cudaGraphMemAttrReservedMemCurrent)))

static void allocation_nodes()
{
    cudaMemAllocNodeParams wanted = {};
    cudaGraphCreate(&g, 0), wanted.bytesize = 256;
    SHOW(cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &wanted));
    wanted.poolProps.allocType = cudaMemAllocationTypePinned, wanted.poolProps.location = gpu;
    SHOW(cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &wanted)), VALUE(type(a)), p = wanted.dptr;
    wanted = {}, SHOW(cudaGraphMemAllocNodeGetParams(a, &wanted)), VALUE(wanted.dptr == p);
    cudaMemsetParams set = {p, 0, 42, 4, 1, 1};
    SHOW(cudaGraphAddMemsetNode(&b, g, &a, 1, &set));
    SHOW(cudaGraphClone(&other, g));
    SHOW(cudaGraphDestroyNode(b));
    SHOW(cudaGraphRemoveDependencies(g, &a, &b, nullptr, 1));
    cudaGraphCreate(&other, 0), SHOW(cudaGraphAddChildGraphNode(&c, other, nullptr, 0, g));
    SHOW(cudaGraphAddMemFreeNode(&c, other, nullptr, 0, d));
    cudaGraphExec_t second;
    SHOW(cudaGraphInstantiate(&x, g, 0)), GRAPH_MEMORY();
    SHOW(cudaGraphInstantiate(&second, g, 0));
    SHOW(cudaGraphLaunch(x, s)), VALUE(fetch(p)), GRAPH_MEMORY();
    SHOW(cudaGraphLaunch(x, s));
    SHOW(cudaFreeAsync(p, s));
    SHOW(cudaGraphLaunch(x, s)), cudaStreamSynchronize(s);
    SHOW(cudaFree(p)), GRAPH_MEMORY();
    SHOW(cudaGraphAddMemFreeNode(&c, other, nullptr, 0, p)), VALUE(type(c));
    SHOW(cudaGraphMemFreeNodeGetParams(c, &q)), VALUE(p == q);
    SHOW(cudaGraphAddMemFreeNode(&c, other, nullptr, 0, p));
    SHOW(cudaGraphInstantiate(&second, other, 0));
    SHOW(cudaGraphLaunch(x, s));
    SHOW(cudaGraphLaunch(second, s));
    SHOW(cudaGraphLaunch(second, s));
    cudaStreamSynchronize(s), cudaGraphExecDestroy(x);
    SHOW(cudaGraphInstantiate(&x, g, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(x, s));
    SHOW(cudaGraphLaunch(x, s)), VALUE(fetch(p));
    SHOW(cudaFree(p));
    SHOW(cudaDeviceGraphMemTrim(0)), GRAPH_MEMORY();
    VALUE(graph_memory(cudaGraphMemAttrUsedMemHigh));
    n = 1, SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &n));
    n = 0, SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &n));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &n));
    SHOW(cudaDeviceGraphMemTrim(9));

    g = captured([] {
        SHOW(cudaMallocAsync(&p, 4, s));
        cudaMemsetAsync(p, 0, 4, s), add<<<1, 1, 0, s>>>((int *)p, 6);
        cudaMemcpyAsync(d, p, 4, d2d, s);
        SHOW(cudaFreeAsync(p, s));
    });
    VALUE(nodes(g)), VALUE(run(g)), VALUE(launched()), GRAPH_MEMORY();
    cudaMallocAsync(&q, 4, s);
    DURING(cudaFreeAsync(q, s));
}

static cudaMemPool_t pool, first;

static long long pool_has(cudaMemPoolAttr which)
{
    long long value = 0;
    return cudaMemPoolGetAttribute(pool, which, &value), value;
}

#define POOL() \
    (VALUE(pool_has(cudaMemPoolAttrUsedMemCurrent)), VALUE(pool_has(cudaMemPoolAttrReservedMemCurrent)))

static void pools()
{
    SHOW(cudaDeviceGetDefaultMemPool(&first, 9));
    SHOW(cudaDeviceGetDefaultMemPool(&first, 0));
    SHOW(cudaDeviceGetMemPool(&pool, 0)), VALUE(pool == first);
    for (int which = 1; which <= 8; which++)
        VALUE(pool_has((cudaMemPoolAttr)which));
    SHOW(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)99, &n));
    SHOW(cudaMallocAsync(&p, 1000, s)), POOL();
    SHOW(cudaMallocAsync(&q, 40 << 20, s)), POOL();
    cudaFreeAsync(p, s), cudaFreeAsync(q, s), POOL();
    cudaStreamSynchronize(s), POOL();
    VALUE(pool_has(cudaMemPoolAttrUsedMemHigh)), VALUE(pool_has(cudaMemPoolAttrReservedMemHigh));
    n = 1, SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &n));
    n = 0, SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &n));
    VALUE(pool_has(cudaMemPoolAttrUsedMemHigh));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &n));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &n));
    VALUE(pool_has(cudaMemPoolReuseAllowOpportunistic));
    n = ~0ul, SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &n));
    cudaMallocAsync(&p, 1000, s), cudaFreeAsync(p, s), cudaStreamSynchronize(s), POOL();
    SHOW(cudaMemPoolTrimTo(pool, 1)), POOL();
    SHOW(cudaMemPoolTrimTo(pool, 0)), POOL();
    SHOW(cudaMemPoolDestroy(pool));

    cudaMemPoolProps wanted = {};
    SHOW(cudaMemPoolCreate(&pool, &wanted));
    wanted.allocType = cudaMemAllocationTypePinned, wanted.location = no_gpu;
    SHOW(cudaMemPoolCreate(&pool, &wanted));
    wanted.location = gpu, wanted.maxSize = 64 << 20;
    SHOW(cudaMemPoolCreate(&pool, &wanted));
    SHOW(cudaMallocFromPoolAsync(&p, 256, pool, s)), POOL();
    SHOW(cudaMallocFromPoolAsync(&q, 128 << 20, pool, s));
    SHOW(cudaMallocFromPoolAsync(&q, 256, nullptr, s));
    SHOW(cudaDeviceSetMemPool(0, pool));
    SHOW(cudaMallocAsync(&q, 256, s)), POOL();
    cudaMemAccessFlags access;
    cudaMemLocation where = gpu;
    SHOW(cudaMemPoolGetAccess(&access, pool, &where)), VALUE(access);
    cudaMemAccessDesc grant = {gpu, cudaMemAccessFlagsProtReadWrite};
    SHOW(cudaMemPoolSetAccess(pool, &grant, 1));
    grant.flags = cudaMemAccessFlagsProtNone, SHOW(cudaMemPoolSetAccess(pool, &grant, 1));
    grant = {no_gpu, cudaMemAccessFlagsProtReadWrite}, SHOW(cudaMemPoolSetAccess(pool, &grant, 1));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaDeviceGetMemPool(&pool, 0)), VALUE(pool == first);
    SHOW(cudaMemsetAsync(p, 0, 256, s));
    SHOW(cudaFreeAsync(p, s));
    SHOW(cudaFreeAsync(q, s));
    SHOW(cudaMemGetDefaultMemPool(&pool, &where, cudaMemAllocationTypePinned)), VALUE(pool == first);
}

static int range_has(cudaMemRangeAttribute which, size_t bytes = 8192)
{
    int value = 99;
    return cudaMemRangeGetAttribute(&value, 4, which, p, bytes), value;
}

static void rarer_calls()
{
    int number = -1;
    char text[32];
    SHOW(cudaCtxResetPersistingL2Cache());
    SHOW(cudaInitDevice(0, 0, 0));
    SHOW(cudaInitDevice(9, 0, 0));
    SHOW(cudaSetValidDevices(nullptr, 0));
    number = 9, SHOW(cudaSetValidDevices(&number, 1));
    SHOW(cudaDeviceGetPCIBusId(text, sizeof text, 9));
    SHOW(cudaDeviceGetPCIBusId(text, sizeof text, 0)), VALUE(strlen(text));
    SHOW(cudaDeviceGetByPCIBusId(&number, text)), VALUE(number);
    SHOW(cudaDeviceGetByPCIBusId(&number, "ffff:ff:1f.0"));
    SHOW(cudaDeviceGetByPCIBusId(&number, "nonsense"));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 9));

    unsigned long long id, second_id;
    SHOW(cudaStreamGetId(s, &id)), cudaStreamGetId(t, &second_id), VALUE(id != second_id);
    SHOW(cudaStreamGetDevice(s, &number)), VALUE(number);
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow = {d, 256, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    SHOW(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value));
    SHOW(cudaStreamCopyAttributes(t, s));
    value = {}, SHOW(cudaStreamGetAttribute(t, cudaStreamAttributeAccessPolicyWindow, &value));
    VALUE(value.accessPolicyWindow.num_bytes);
    value.accessPolicyWindow.hitRatio = 2;
    SHOW(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value));
    value.accessPolicyWindow.hitRatio = 1, value.accessPolicyWindow.num_bytes = 1 << 30;
    SHOW(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value));
    SHOW(cudaStreamGetAttribute(s, cudaStreamAttributeSynchronizationPolicy, &value));
    VALUE(value.syncPolicy);
    SHOW(cudaStreamSetAttribute(s, cudaLaunchAttributeCooperative, &value));

    const char *name;
    size_t offset;
    SHOW(cudaFuncGetName(&name, (void *)add)), puts(name);
    SHOW(cudaFuncGetParamInfo((void *)add, 1, &offset, &n)), VALUE(offset), VALUE(n);
    SHOW(cudaFuncGetParamInfo((void *)add, 2, &offset, &n));
    for (int blocks : {1, 4, 8, 9})
        n = 0, SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&n, add, blocks, 256)), VALUE(n);

    SHOW(cudaMemset3DAsync({d, 8, 8, 2}, 1, {4, 2, 2}, s)), VALUE(fetch(d + 6)), VALUE(fetch(d + 7));
    cudaMemcpy3DPeerParms box = {};
    box.srcPtr = {d, 8, 8, 2}, box.dstPtr = {d + 32, 4, 4, 2}, box.extent = {4, 2, 2};
    SHOW(cudaMemcpy3DPeer(&box)), VALUE(fetch(d + 35));
    box.dstDevice = 9, SHOW(cudaMemcpy3DPeerAsync(&box, s));
    void *to[] = {d + 40, d + 41};
    const void *from[] = {d, pinned};
    size_t sizes[] = {4, 4}, starts[] = {0};
    cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderStream};
    *pinned = 12;
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &order, starts, 1, s)), VALUE(fetch(d + 41));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &order, starts, 1, 0));

    cudaMallocManaged(&p, 8192);
    for (int which = 1; which <= 4; which++)
        VALUE(range_has((cudaMemRangeAttribute)which));
    SHOW(cudaMemAdvise(p, 4096, cudaMemAdviseSetReadMostly, gpu));
    VALUE(range_has(cudaMemRangeAttributeReadMostly, 4096)), VALUE(range_has(cudaMemRangeAttributeReadMostly));
    SHOW(cudaMemAdvise(p, 8192, cudaMemAdviseSetPreferredLocation, cpu));
    SHOW(cudaMemAdvise(p, 8192, cudaMemAdviseSetAccessedBy, gpu));
    SHOW(cudaMemAdvise(p, 8192, cudaMemAdviseSetAccessedBy, no_gpu));
    SHOW(cudaMemPrefetchAsync(p, 8192, gpu, 0, s));
    SHOW(cudaMemPrefetchAsync(p, 8192, no_gpu, 0, s));
    for (int which = 2; which <= 8; which++)
        VALUE(range_has((cudaMemRangeAttribute)which));
    SHOW(cudaMemRangeGetAttribute(&number, 4, cudaMemRangeAttributeReadMostly, d, 4));
    SHOW(cudaMemRangeGetAttribute(&n, 8, cudaMemRangeAttributeReadMostly, p, 4));
    DURING(cudaMemPrefetchAsync(p, 8192, gpu, 0, s));
    DURING(cudaStreamAttachMemAsync(s, p));
}

int main(int, char **argv)
{
    if (argv[1] != nullptr)
        prepare();
    run_section(argv[1], {{"capture", capture},
                          {"capture-errors", capture_errors},
                          {"structure", structure},
                          {"nodes", kinds_of_node},
                          {"updates", updates},
                          {"allocations", allocation_nodes},
                          {"pools", pools},
                          {"rarer", rarer_calls}});
}
