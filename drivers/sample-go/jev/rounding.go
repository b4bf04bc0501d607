package jev

import "slices"

// A reply's numbers are rounded to two decimals, so each true value is within halfStep of its own.
// These functions ask whether true probabilities, none negative and summing to 1, fit the reply.
const (
	floatError = 1e-9
	halfStep   = 0.005 + floatError
)

func least(share float64) float64 { return max(0, share-halfStep) }
func most(share float64) float64  { return share + halfStep }

func sum(shares []float64, of func(float64) float64) (total float64) {
	for _, share := range shares {
		total += of(share)
	}
	return total
}

// spare is what is left of 1 when every share is at its least.
func spare(shares []float64) float64 { return 1 - sum(shares, least) }

func couldSumToOne(shares []float64) bool { return spare(shares) >= 0 && sum(shares, most) >= 1 }

// couldLead raises the chosen share as far as it can go. The others must then fit below it.
func couldLead(chosen float64, shares []float64) bool {
	top := min(most(chosen), least(chosen)+spare(shares))
	capped := sum(shares, func(share float64) float64 { return min(most(share), top) })
	return least(slices.Max(shares)) <= top && capped >= 1-floatError
}

// couldAverage tells whether the score lies between the lowest and the highest possible mean level.
func couldAverage(score float64, shares []float64) bool {
	reversed := slices.Clone(shares)
	slices.Reverse(reversed)
	highest := float64(len(shares)-1) - lowestMean(reversed)
	return lowestMean(shares)-halfStep <= score && score <= highest+halfStep
}

// lowestMean gives each level its least, and what is spare to the lowest levels first.
func lowestMean(shares []float64) (mean float64) {
	left := spare(shares)
	for level, share := range shares {
		extra := min(left, most(share)-least(share))
		mean += float64(level) * (least(share) + extra)
		left -= extra
	}
	return mean
}
