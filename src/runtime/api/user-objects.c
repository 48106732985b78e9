/* User objects. */
#include "runtime/core/user-objects.h"
#include "runtime/api/graph-entry.h"

static cudaError_t check_count(Call *call, guint count)
{
    return count > 0 && count <= G_MAXINT ? cudaSuccess
                                          : call_refuse(call, cudaErrorInvalidValue,
                                                        "%u is not a number of references", count);
}

#define FIND_OBJECT(handle, count)  \
    TRY(check_count(&call, count)); \
    FIND_HANDLE(UserObject, object, user_object_find(&call, handle))

cudaError_t cudaUserObjectCreate(cudaUserObject_t *handle, void *data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags)
{
    ENTER();
    TRY(check_count(&call, count));
    if (destroy == NULL || flags != cudaUserObjectNoDestructorSync)
        return call_refuse(&call, cudaErrorInvalidValue,
                           "it needs a destructor, and the flag cudaUserObjectNoDestructorSync");
    UserObject fields = {destroy, data, count};
    return ANSWER(handle, (cudaUserObject_t)user_object_new(call.runtime, fields));
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned count)
{
    ENTER();
    FIND_OBJECT(handle, count);
    object->n_references += count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t handle, unsigned count)
{
    ENTER();
    FIND_OBJECT(handle, count);
    user_object_release(call.runtime, object, count);
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle,
                                      unsigned count, unsigned flags)
{
    ENTER();
    FIND_GRAPH(graph, graph_handle);
    FIND_OBJECT(handle, count);
    object->n_references += flags & cudaGraphUserObjectMove ? 0 : count;
    user_objects_set_held(graph->objects, object,
                          user_objects_held(graph->objects, object) + count);
    return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle,
                                       unsigned count)
{
    ENTER();
    FIND_GRAPH(graph, graph_handle);
    FIND_OBJECT(handle, count);
    guint64 held = user_objects_held(graph->objects, object);
    if (count > held)
        return call_refuse(&call, cudaErrorInvalidValue, "the graph has too few references");
    user_objects_set_held(graph->objects, object, held - count);
    user_object_release(call.runtime, object, count);
    return cudaSuccess;
}
