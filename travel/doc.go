// Package travel estimates how long a driver will take over a path, from trips
// that are matched to a road map (Wang, Zheng and Xue, KDD 2014).
//
// [Fit] completes a link × driver × time-slot tensor of log travel times by a
// Tucker model that shares factors with the links' features and with the traffic
// in each slot and region. An [Estimator] then cuts a path into the pieces whose
// times are surest: sub-paths that others have driven, and completed links. It
// takes in recent trips without another fit.
//
// Times are clock times, in seconds from the start of 1970 as the clock showed
// them. Estimates are typical times, near the median rather than the mean. Inputs
// are left unchanged.
package travel
