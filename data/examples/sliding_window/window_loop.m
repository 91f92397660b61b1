function [average, variance] = window_loop(signal) %#codegen
% WINDOW_LOOP  Mean and variance of each 256 consecutive samples.
%   One pass over each window (Welford's method) needs no temporary array.

width = 256;
count = numel(signal) - width + 1;
average = zeros(count, 1);
variance = zeros(count, 1);
for first = 1:count
    middle = 0;
    squares = 0;
    for k = 1:width
        sample = signal(first + k - 1);
        step = sample - middle;
        middle = middle + step / k;
        squares = squares + step * (sample - middle);
    end
    average(first) = middle;
    variance(first) = squares / (width - 1);
end
end
