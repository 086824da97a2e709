/* The runtime's frames. Its time is simulated: xrWaitFrame returns at once, a period later. */
#include "runtime.h"

#include <math.h>

static session *const live = &test_runtime.session;

static bool has_happened(const char *word) {
    return scripted(word) >= 0 && test_runtime.frames >= scripted(word);
}

static XrResult wait_frame(XrSession handle, __attribute__((unused)) const XrFrameWaitInfo *info,
                           XrFrameState *state) {
    LIVE_SESSION(handle);
    RULE(live->running, XR_ERROR_SESSION_NOT_RUNNING);
    /* A real runtime would block for ever. */
    RULE(!live->waited, XR_ERROR_CALL_ORDER_INVALID);
    live->waited = true;
    live->predicted += FRAME_NANOSECONDS;
    state->predictedDisplayTime = live->predicted;
    state->predictedDisplayPeriod = FRAME_NANOSECONDS;
    state->shouldRender =
        live->state == XR_SESSION_STATE_VISIBLE || live->state == XR_SESSION_STATE_FOCUSED;
    return XR_SUCCESS;
}

static XrResult begin_frame(XrSession handle,
                            __attribute__((unused)) const XrFrameBeginInfo *info) {
    LIVE_SESSION(handle);
    RULE(live->running, XR_ERROR_SESSION_NOT_RUNNING);
    RULE(live->waited, XR_ERROR_CALL_ORDER_INVALID);
    RULE(!live->begun, XR_FRAME_DISCARDED);
    live->waited = false;
    live->begun = true;
    return XR_SUCCESS;
}

static XrView view_of(int eye) {
    float yaw = has_happened("turn-head") ? HEAD_YAW : 0;
    float rise = has_happened("turn-head") ? HEAD_RISE : 0;
    float right = eye ? EYE_DISTANCE / 2 : -EYE_DISTANCE / 2;
    return (XrView){.type = XR_TYPE_VIEW,
                    .pose = {{0, sinf(yaw / 2), 0, cosf(yaw / 2)},
                             {right * cosf(yaw), rise, -right * sinf(yaw)}},
                    .fov = {-atanf(eye ? TAN_INNER : TAN_OUTER), atanf(eye ? TAN_OUTER : TAN_INNER),
                            atanf(TAN_UP), -atanf(TAN_DOWN)}};
}

static XrResult locate_views(XrSession handle, const XrViewLocateInfo *info, XrViewState *state,
                             uint32_t capacity, uint32_t *count, XrView *views) {
    LIVE_SESSION(handle);
    RULE(info->space == (XrSpace)&live->space, XR_ERROR_HANDLE_INVALID);
    RULE(info->displayTime == live->predicted, XR_ERROR_TIME_INVALID);
    ENUMERATE(capacity, count, 2);
    bool tracked = !has_happened("untracked");
    state->viewStateFlags =
        tracked ? XR_VIEW_STATE_ORIENTATION_VALID_BIT | XR_VIEW_STATE_POSITION_VALID_BIT : 0;
    for (int eye = 0; eye < 2; eye++) {
        views[eye] = tracked ? view_of(eye) : (XrView){.type = XR_TYPE_VIEW};
    }
    return XR_SUCCESS;
}

static XrResult take_eyes(const XrCompositionLayerProjection *layer) {
    RULE(layer->viewCount == 2, XR_ERROR_VALIDATION_FAILURE);
    for (int eye = 0; eye < 2; eye++) {
        const XrCompositionLayerProjectionView *view = &layer->views[eye];
        XrView located = view_of(eye);
        RULE(view->pose.position.x == located.pose.position.x &&
                 view->pose.orientation.y == located.pose.orientation.y &&
                 view->fov.angleLeft == located.fov.angleLeft,
             XR_ERROR_POSE_INVALID);
        XrResult kept = keep_picture(&view->subImage, eye);
        if (kept != XR_SUCCESS) {
            return kept;
        }
    }
    note("frame %d: stereo", test_runtime.frames);
    return XR_SUCCESS;
}

static XrResult take_screen(const XrCompositionLayerQuad *layer) {
    XrVector3f at = layer->pose.position;
    RULE(layer->pose.orientation.w == 1, XR_ERROR_POSE_INVALID);
    RULE(layer->eyeVisibility == XR_EYE_VISIBILITY_BOTH, XR_ERROR_VALIDATION_FAILURE);
    note("frame %d: screen of %dx%d pixels, %.2fx%.2f m, at (%g, %g, %g) in the room",
         test_runtime.frames, layer->subImage.imageRect.extent.width,
         layer->subImage.imageRect.extent.height, layer->size.width, layer->size.height, at.x, at.y,
         at.z);
    return keep_picture(&layer->subImage, 0);
}

static void play_script(void) {
    int frame = ++test_runtime.frames;
    live->exit_wanted |= scripted("quit") == frame;
    test_runtime.loss_pending = scripted("shut-down") == frame;
    live->lost = scripted("rip-out") == frame;
    if (scripted("unplug") == frame) {
        test_runtime.absences = 1;
        go_to_state(XR_SESSION_STATE_LOSS_PENDING);
    } else if (live->queued_state == XR_SESSION_STATE_READY) {
        go_to_state(XR_SESSION_STATE_FOCUSED);
    } else if (live->exit_wanted || scripted("take-off") == frame) {
        go_to_state(XR_SESSION_STATE_STOPPING);
    }
}

static XrResult end_frame(XrSession handle, const XrFrameEndInfo *info) {
    LIVE_SESSION(handle);
    RULE(live->running, XR_ERROR_SESSION_NOT_RUNNING);
    RULE(live->begun, XR_ERROR_CALL_ORDER_INVALID);
    RULE(info->displayTime == live->predicted, XR_ERROR_TIME_INVALID);
    RULE(info->environmentBlendMode == XR_ENVIRONMENT_BLEND_MODE_OPAQUE,
         XR_ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED);
    live->begun = false;
    if (info->layerCount == 0) {
        note("frame %d: empty", test_runtime.frames);
    }
    for (uint32_t i = 0; i < info->layerCount; i++) {
        const XrCompositionLayerBaseHeader *layer = info->layers[i];
        RULE(layer->space == (XrSpace)&live->space, XR_ERROR_HANDLE_INVALID);
        XrResult taken = layer->type == XR_TYPE_COMPOSITION_LAYER_QUAD
                             ? take_screen((const void *)layer)
                             : take_eyes((const void *)layer);
        if (taken != XR_SUCCESS) {
            return taken;
        }
    }
    play_script();
    return XR_SUCCESS;
}

const entry_point FRAME_ENTRIES[] = {ENTRY(xrWaitFrame, wait_frame),
                                     ENTRY(xrBeginFrame, begin_frame),
                                     ENTRY(xrEndFrame, end_frame),
                                     ENTRY(xrLocateViews, locate_views),
                                     {0}};
