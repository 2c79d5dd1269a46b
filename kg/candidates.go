package kg

import "math/rand/v2"

// candidates are the entities over which a batch's softmax runs: all of them, or
// the batch's answers, any frequent entities, and a uniform sample of the rest. The
// sample is weighted so that the softmax's normaliser is estimated without bias.
type candidates struct {
	rows   matrix
	blocks []block

	// negatives counts the candidates besides the answers. Those that are frequent are in every batch.
	negatives int
	frequent  []int32
	entities  []int32
	chosen    []bool // nil unless they are sampled
}

// newCandidates fills up to half of the negatives from the start of frequent.
func newCandidates(e embedding, negatives int, frequent []int32) candidates {
	if negatives > 0 && negatives < e.entities {
		return candidates{
			negatives: negatives,
			frequent:  frequent[:min(len(frequent), negatives/2)],
			chosen:    make([]bool, e.entities),
		}
	}
	return candidates{rows: e.tails(), blocks: appendBlocks(nil, 0, e.entities, 1)}
}

func (c *candidates) sampled() bool { return c.chosen != nil }

func (c *candidates) entity(i int) int {
	if c.sampled() {
		return int(c.entities[i])
	}
	return i
}

// draw chooses the candidates for a batch, and gathers their rows.
func (c *candidates) draw(tails matrix, batch []question, rng *rand.Rand) {
	if !c.sampled() {
		return
	}
	c.entities = c.entities[:0]
	for _, q := range batch {
		for _, answer := range q.answers {
			c.choose(answer)
		}
	}
	all := min(len(c.entities)+c.negatives, tails.Rows)
	for _, entity := range c.frequent {
		c.choose(entity)
	}
	certain := len(c.entities)
	for len(c.entities) < all {
		c.choose(rng.Int32N(int32(tails.Rows)))
	}
	c.blocks = appendBlocks(c.blocks[:0], 0, certain, 1)
	c.blocks = appendBlocks(c.blocks, certain, all, float32(tails.Rows-certain)/float32(all-certain))
	c.rows.Reshape(all, tails.Cols)
	for i, entity := range c.entities {
		copy(c.rows.Row(i), tails.Row(int(entity)))
		c.chosen[entity] = false
	}
}

func (c *candidates) choose(entity int32) {
	if !c.chosen[entity] {
		c.chosen[entity], c.entities = true, append(c.entities, entity)
	}
}
