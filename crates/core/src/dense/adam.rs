//! Gradient descent for dense weights.

use fearless_simd::{Level, dispatch};

/// A running mean, by the weights of its old value and of a new term.
struct Decay {
    old: f32,
    new: f32,
}

const GRADIENT_DECAY: Decay = Decay { old: 0.9, new: 0.1 };
const SQUARE_DECAY: Decay = Decay { old: 0.99, new: 0.01 };
/// These keep an idle weight and its moments out of the slow subnormal range, and division safe.
const TINY_GRADIENT: f32 = 1e-12;
const TINY_SQUARE: f32 = 1e-20;
const TINY_ROOT: f32 = 1e-8;

/// Kingma and Ba, "Adam: A Method for Stochastic Optimization" (ICLR 2015).
pub struct Adam {
    /// What is fitted.
    pub weights: Vec<f32>,
    /// The loss's, which the caller sets before each step.
    pub gradient: Vec<f32>,
    mean_gradient: Vec<f32>,
    mean_square: Vec<f32>,
    steps: i32,
}

impl Adam {
    /// Starts from some weights.
    pub fn new(weights: Vec<f32>) -> Self {
        let zeros = vec![0.0; weights.len()];
        Self { weights, gradient: zeros.clone(), mean_gradient: zeros.clone(), mean_square: zeros, steps: 0 }
    }

    /// Moves the weights, with this `penalty` on their squares.
    pub fn step(&mut self, rate: f32, penalty: f32) {
        self.steps += 1;
        let rate = rate * (1.0 - SQUARE_DECAY.old.powi(self.steps)).sqrt()
            / (1.0 - GRADIENT_DECAY.old.powi(self.steps));
        let means = self.mean_gradient.iter_mut().zip(&mut self.mean_square);
        let all = self.weights.iter_mut().zip(&self.gradient).zip(means);
        dispatch!(Level::new(), _simd => for ((weight, gradient), (mean, square)) in all {
            let gradient = gradient + penalty * *weight + TINY_GRADIENT;
            *mean = GRADIENT_DECAY.old * *mean + GRADIENT_DECAY.new * gradient;
            *square = SQUARE_DECAY.old * *square + SQUARE_DECAY.new * gradient * gradient + TINY_SQUARE;
            *weight -= rate * *mean / (square.sqrt() + TINY_ROOT);
        });
    }
}
