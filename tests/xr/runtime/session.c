/* The runtime's session, and the states that it goes through. */
#include "runtime.h"

#include <string.h>

static session *const live = &test_runtime.session;

static void queue_state(XrSessionState state) {
    test_runtime.events[test_runtime.events_queued++ % MOST_EVENTS] = state;
    live->queued_state = state;
}

void go_to_state(XrSessionState state) {
    if (state == XR_SESSION_STATE_STOPPING) {
        while (live->queued_state > XR_SESSION_STATE_SYNCHRONIZED &&
               live->queued_state <= XR_SESSION_STATE_FOCUSED) {
            queue_state(live->queued_state - 1);
        }
    }
    while (state <= XR_SESSION_STATE_FOCUSED && live->queued_state + 1 < state) {
        queue_state(live->queued_state + 1);
    }
    queue_state(state);
}

static XrResult poll_event(XrInstance instance, XrEventDataBuffer *buffer) {
    RULE(instance == (XrInstance)&test_runtime, XR_ERROR_HANDLE_INVALID);
    RULE(buffer->type == XR_TYPE_EVENT_DATA_BUFFER, XR_ERROR_VALIDATION_FAILURE);
    if (test_runtime.loss_pending) {
        XrEventDataInstanceLossPending loss = {XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING, NULL,
                                               live->predicted};
        memcpy(buffer, &loss, sizeof loss);
        test_runtime.loss_pending = false;
        return XR_SUCCESS;
    }
    if (test_runtime.events_polled == test_runtime.events_queued) {
        return XR_EVENT_UNAVAILABLE;
    }
    live->state = test_runtime.events[test_runtime.events_polled++ % MOST_EVENTS];
    XrEventDataSessionStateChanged change = {XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED, NULL,
                                             (XrSession)live, live->state, live->predicted};
    memcpy(buffer, &change, sizeof change);
    return XR_SUCCESS;
}

static XrResult create_session(XrInstance instance, const XrSessionCreateInfo *info,
                               XrSession *handle) {
    const XrGraphicsBindingOpenGLXlibKHR *binding = info->next;
    RULE(instance == (XrInstance)&test_runtime, XR_ERROR_HANDLE_INVALID);
    RULE(!live->exists, XR_ERROR_LIMIT_REACHED);
    RULE(info->systemId == SYSTEM, XR_ERROR_SYSTEM_INVALID);
    RULE(test_runtime.requirements_asked, XR_ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING);
    RULE(binding && binding->type == XR_TYPE_GRAPHICS_BINDING_OPENGL_XLIB_KHR &&
             binding->xDisplay && binding->visualid && binding->glxFBConfig &&
             binding->glxDrawable && binding->glxContext == glXGetCurrentContext(),
         XR_ERROR_GRAPHICS_DEVICE_INVALID);
    *live = (session){.exists = true, .context = binding->glxContext, .predicted = 1000000000};
    test_runtime.requirements_asked = false;
    go_to_state(XR_SESSION_STATE_READY);
    *handle = (XrSession)live;
    note("session created");
    return XR_SUCCESS;
}

static XrResult destroy_session(XrSession handle) {
    RULE(handle == (XrSession)live && live->exists, XR_ERROR_HANDLE_INVALID);
    RULE(live->context == glXGetCurrentContext(), XR_ERROR_GRAPHICS_DEVICE_INVALID);
    for (int i = 0; i < SWAPCHAINS; i++) {
        delete_swapchain(&live->swapchains[i]);
    }
    note("session destroyed%s", live->running ? " while running" : "");
    live->exists = false;
    test_runtime.events_polled = test_runtime.events_queued;
    return XR_SUCCESS;
}

static XrResult begin_session(XrSession handle, const XrSessionBeginInfo *info) {
    LIVE_SESSION(handle);
    RULE(!live->running, XR_ERROR_SESSION_RUNNING);
    RULE(live->state == XR_SESSION_STATE_READY, XR_ERROR_SESSION_NOT_READY);
    RULE(info->primaryViewConfigurationType == XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO,
         XR_ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED);
    live->running = true;
    live->waited = live->begun = false;
    note("session begun");
    return XR_SUCCESS;
}

static XrResult end_session(XrSession handle) {
    LIVE_SESSION(handle);
    RULE(live->running, XR_ERROR_SESSION_NOT_RUNNING);
    RULE(live->state == XR_SESSION_STATE_STOPPING, XR_ERROR_SESSION_NOT_STOPPING);
    live->running = false;
    queue_state(XR_SESSION_STATE_IDLE);
    queue_state(live->exit_wanted ? XR_SESSION_STATE_EXITING : XR_SESSION_STATE_READY);
    note("session ended");
    return XR_SUCCESS;
}

/* It stops only after one more frame, as a runtime that fades out does. */
static XrResult request_exit(XrSession handle) {
    LIVE_SESSION(handle);
    RULE(live->running, XR_ERROR_SESSION_NOT_RUNNING);
    live->exit_wanted = true;
    note("exit requested");
    return XR_SUCCESS;
}

static XrResult create_space(XrSession handle, const XrReferenceSpaceCreateInfo *info,
                             XrSpace *space) {
    LIVE_SESSION(handle);
    RULE(info->referenceSpaceType == XR_REFERENCE_SPACE_TYPE_LOCAL,
         XR_ERROR_REFERENCE_SPACE_UNSUPPORTED);
    RULE(info->poseInReferenceSpace.orientation.w == 1, XR_ERROR_POSE_INVALID);
    live->space = info->referenceSpaceType;
    *space = (XrSpace)&live->space;
    return XR_SUCCESS;
}

static XrResult destroy_space(XrSpace space) {
    RULE(space == (XrSpace)&live->space && live->exists && live->space, XR_ERROR_HANDLE_INVALID);
    live->space = 0;
    return XR_SUCCESS;
}

const entry_point SESSION_ENTRIES[] = {ENTRY(xrPollEvent, poll_event),
                                       ENTRY(xrCreateSession, create_session),
                                       ENTRY(xrDestroySession, destroy_session),
                                       ENTRY(xrBeginSession, begin_session),
                                       ENTRY(xrEndSession, end_session),
                                       ENTRY(xrRequestExitSession, request_exit),
                                       ENTRY(xrCreateReferenceSpace, create_space),
                                       ENTRY(xrDestroySpace, destroy_space),
                                       {0}};
